//! Finds the readers of an object by its kind and by what it holds, without asking each reader.

use foldhash::HashMap;

use crate::inventory::{Reads, Shown};
use crate::kubernetes::lifecycle::PerRow;
use crate::kubernetes::{ConfigFormat, GroupKind, Object, Origin};

/// One bit for each reader of a block.
type Readers = u64;

/// An index over a list of readers: the rules that run, or the sections of the inventory.
pub(super) struct Dispatch(Vec<Block>);

/// Who is shown what, among as many readers as [`Readers`] has bits.
#[derive(Default)]
struct Block {
    by_kind: HashMap<&'static str, Vec<KindReaders>>,
    by_group: HashMap<&'static str, Readers>,
    /// What those two give for each built-in kind.
    by_row: PerRow<NameReaders>,
    by_format: Vec<(ConfigFormat, Readers)>,
    pod_specs: Readers,
    component_flags: Readers,
    helm_records: Readers,
    whole: Readers,
    any_metadata: Readers,
}

struct KindReaders {
    kind: GroupKind,
    whole: Readers,
    metadata: Readers,
}

/// Those who ask for an object by its kind or its group.
#[derive(Clone, Copy)]
struct NameReaders {
    of_whole: Readers,
    of_metadata: Readers,
}

impl Dispatch {
    pub fn new(readers: Vec<Reads>) -> Self {
        Self(readers.chunks(Readers::BITS as usize).map(Block::new).collect())
    }

    /// The positions of the readers that are shown this object, in order.
    pub fn readers_of(&self, object: &Object<'_>) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(number, block)| {
            let first = number * Readers::BITS as usize;
            positions(block.readers_of(object)).map(move |position| first + position)
        })
    }
}

fn positions(mut readers: Readers) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = readers.trailing_zeros() as usize;
        readers &= readers.checked_sub(1)?;
        Some(position)
    })
}

impl Block {
    fn new(readers: &[Reads]) -> Self {
        let mut block = Self::default();
        for (position, reads) in readers.iter().enumerate() {
            for &shown in reads.shown() {
                block.add(shown, 1 << position);
            }
        }
        block
    }

    fn add(&mut self, shown: Shown, reader: Readers) {
        match shown {
            Shown::Kind(kind) => self.of_kind(kind).whole |= reader,
            Shown::Metadata(kind) => self.of_kind(kind).metadata |= reader,
            Shown::Group(group) => *self.by_group.entry(group).or_default() |= reader,
            Shown::Format(format) => self.by_format.push((format, reader)),
            Shown::PodSpecs => self.pod_specs |= reader,
            Shown::ComponentFlags => self.component_flags |= reader,
            Shown::HelmRecords => self.helm_records |= reader,
            Shown::Whole => self.whole |= reader,
            Shown::AnyMetadata => self.any_metadata |= reader,
        }
    }

    fn of_kind(&mut self, kind: GroupKind) -> &mut KindReaders {
        let namesakes = self.by_kind.entry(kind.kind).or_default();
        let position = namesakes.iter().position(|known| known.kind == kind);
        let position = position.unwrap_or(namesakes.len());
        if position == namesakes.len() {
            namesakes.push(KindReaders { kind, whole: 0, metadata: 0 });
        }
        &mut namesakes[position]
    }

    fn readers_of(&self, object: &Object<'_>) -> Readers {
        let by_name = match object.lifecycle {
            Some(row) => *self.by_row.get_or_init(row, || self.by_name(object)),
            None => self.by_name(object),
        };
        if object.is_metadata_only {
            return by_name.of_metadata | self.any_metadata;
        }
        self.whole | by_name.of_whole | by_name.of_metadata | self.by_shape(object)
    }

    fn by_name(&self, object: &Object<'_>) -> NameReaders {
        let of_group = self.by_group.get(object.group).copied().unwrap_or(0);
        let mut readers = NameReaders { of_whole: of_group, of_metadata: 0 };
        for named in self.by_kind.get(object.kind).map_or(&[][..], Vec::as_slice) {
            if object.is_a(named.kind) {
                readers.of_whole |= named.whole;
                readers.of_metadata |= named.metadata;
            }
        }
        readers
    }

    fn by_shape(&self, object: &Object<'_>) -> Readers {
        let mut readers = 0;
        if !object.pod_specs.is_empty() {
            readers |= self.pod_specs;
        }
        if !object.invocations.is_empty() {
            readers |= self.component_flags;
        }
        if object.origin == Origin::Release {
            readers |= self.helm_records;
        }
        if let Some(own) = object.format {
            let formats = self.by_format.iter().filter(|(format, _)| *format == own);
            readers |= formats.fold(0, |all, (_, reader)| all | reader);
        }
        readers
    }
}
