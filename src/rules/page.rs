//! What reports take from a rule's page.

use super::Rule;

impl Rule {
    /// The first paragraph, which is one sentence.
    pub fn title(&self) -> &'static str {
        self.page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default().trim_end_matches('.')
    }

    /// The first upstream reference.
    pub fn link(&self) -> &'static str {
        let references = self.page.split("## References").nth(1).unwrap_or_default();
        references.split(['<', '>']).find(|text| text.starts_with("https://")).unwrap_or_default()
    }
}
