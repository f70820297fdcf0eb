//! A text that is too large to hold, such as the dump of a cluster. It is read piece by piece.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::outcome::Outcome;
use super::text::{Input, PieceOf};
use super::{Bookmark, Kept, ScanOutput, Visitor, read, walk};
use crate::document::{CutError, Piece, Pieces};
use crate::finding::Source;
use crate::kubernetes::Origin;

/// A piece of this size stays in a processor's cache from its reading to its last rule.
const PIECE_BYTES: usize = 256 << 10;
/// How many pieces' outcomes are held apart before they are put in order and joined.
const BATCH: usize = 256;

pub struct LargeText {
    file: Mutex<File>,
    /// The first bytes, by which its kind is told.
    pub(super) start: String,
    digest: OnceLock<u64>,
}

/// One reading of a file that others may be reading too.
struct Reading<'f> {
    file: &'f Mutex<File>,
    position: u64,
}

impl Read for Reading<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let length = file.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl LargeText {
    pub(super) fn new(file: File, start: String) -> Self {
        Self { file: Mutex::new(file), start, digest: OnceLock::new() }
    }

    pub(super) fn bytes(&self) -> impl Read + Send {
        Reading { file: &self.file, position: 0 }
    }

    pub(super) fn whole(&self) -> io::Result<String> {
        let size = self.file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?.len();
        read::sized(self.bytes(), size)
    }

    pub fn pieces(&self) -> Pieces<impl Read + Send> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        Pieces::new(decoder.utf8_passthru(true).strip_bom(true).build(self.bytes()), PIECE_BYTES)
    }

    /// What `Fix::digest_of` gives for the whole text. It takes a reading of its own.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            for piece in self.pieces().map_while(Result::ok) {
                hasher.write(piece.text.as_bytes());
            }
            hasher.finish()
        })
    }

    /// Reads it whole after all if its pieces depend on each other, as through an alias.
    pub(super) fn check<K: Kept>(
        self: &Arc<Self>,
        source: &Arc<Source>,
        origin: Origin,
        visit: Visitor<'_, K>,
    ) -> ScanOutput<K> {
        let checked = match self.check_pieces(source, origin, visit) {
            Ok(output) => Ok(output),
            Err(CutError::Io(error)) => Err(error),
            Err(CutError::Tangled) => {
                self.whole().map(|text| Input::new(source.clone(), &text, origin).check(visit))
            }
        };
        checked.unwrap_or_else(|error| {
            ScanOutput::of_gap(walk::unreadable(source.path.as_ref(), &error))
        })
    }

    /// What a visitor keeps, in no order, of the pieces that hold any of these offsets.
    pub(super) fn check_around<K: Kept>(
        self: &Arc<Self>,
        offsets: &BTreeSet<usize>,
        source: &Arc<Source>,
        origin: Origin,
        visit: Visitor<'_, K>,
    ) -> K {
        let holds_offset = |piece: &Piece| {
            offsets.range(piece.offset..piece.offset + piece.text.len()).next().is_some()
        };
        let pieces = self.pieces().map_while(Result::ok).filter(holds_offset).par_bridge();
        let outcomes = pieces.flat_map(|piece| self.check_piece(&piece, source, origin, visit));
        outcomes.reduce(Outcome::default, Outcome::merge).output.kept
    }

    fn check_piece<K: Kept>(
        self: &Arc<Self>,
        piece: &Piece,
        source: &Arc<Source>,
        origin: Origin,
        visit: Visitor<'_, K>,
    ) -> Result<Outcome<K>, CutError> {
        let place = PieceOf { whole: self, offset: piece.offset };
        let input = Input::of_piece(source.clone(), piece, place, origin);
        input.check_piece(&piece.shape, visit).ok_or(CutError::Tangled)
    }

    fn check_pieces<K: Kept>(
        self: &Arc<Self>,
        source: &Arc<Source>,
        origin: Origin,
        visit: Visitor<'_, K>,
    ) -> Result<ScanOutput<K>, CutError> {
        let check = |(number, piece): (usize, Result<Piece, CutError>)| {
            Ok::<_, CutError>((number, self.check_piece(&piece?, source, origin, visit)?))
        };
        let mut pieces = self.pieces().enumerate().peekable();
        let mut all = Outcome::default();
        while pieces.peek().is_some() {
            let batch = pieces.by_ref().take(BATCH).par_bridge();
            let mut outcomes = batch.map(check).collect::<Result<Vec<_>, _>>()?;
            outcomes.sort_by_key(|&(number, _)| number);
            all = outcomes.into_iter().map(|(_, outcome)| outcome).fold(all, Outcome::merge);
            all.output.tags.sort_unstable();
            all.output.tags.dedup();
        }
        let mut output = all.into_output(source);
        if !output.tags.is_empty() {
            let tags = std::mem::take(&mut output.tags);
            output.bookmarks.push(Bookmark::of_large(self.clone(), source.clone(), origin, tags));
        }
        Ok(output)
    }
}
