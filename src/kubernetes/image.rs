//! Container image references.

use super::Release;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    /// The registry and path, without tag or digest.
    pub repository: &'a str,
    pub tag: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let reference =
            memchr::memchr(b'@', reference.as_bytes()).map_or(reference, |at| &reference[..at]);
        // A colon before the last slash belongs to the registry's port.
        match memchr::memrchr2(b':', b'/', reference.as_bytes()).map(|at| reference.split_at(at)) {
            Some((repository, tag)) if tag.starts_with(':') => {
                Self { repository, tag: Some(&tag[1..]) }
            }
            _ => Self { repository: reference, tag: None },
        }
    }

    /// The last path segment.
    pub fn name(self) -> &'a str {
        memchr::memrchr(b'/', self.repository.as_bytes())
            .map_or(self.repository, |slash| &self.repository[slash + 1..])
    }

    /// Compares whole trailing segments, since mirrors add any prefix.
    pub fn path_ends_with(self, path: &str) -> bool {
        self.repository
            .strip_suffix(path)
            .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('/'))
    }

    pub fn release(self) -> Option<Release> {
        Release::parse(self.tag?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_tags_and_digests_are_told_apart() {
        let image = Image::parse("host:5000/a/b:v1.2.3@sha256:00");
        assert_eq!(
            (image.repository, image.tag, image.name()),
            ("host:5000/a/b", Some("v1.2.3"), "b")
        );
        assert_eq!(Image::parse("host:5000/a/b@sha256:00").tag, None);
        assert!(image.path_ends_with("a/b") && !Image::parse("host/xa/b").path_ends_with("a/b"));
    }
}
