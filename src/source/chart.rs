//! Which chart a file belongs to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::walk::Found;

/// Knows the folders that hold a Chart.yaml.
pub(super) struct Charts(HashSet<PathBuf>);

impl Charts {
    pub fn among(files: &[Found], roots: &[Found]) -> Self {
        let walked = files.iter().filter(|file| file.file_name() == "Chart.yaml").filter_map(|file| file.real.parent());
        let above: HashSet<&Path> = roots.iter().flat_map(|root| root.real.ancestors()).collect();
        Self(
            walked
                .chain(above.into_iter().filter(|folder| folder.join("Chart.yaml").is_file()))
                .map(Path::to_owned)
                .collect(),
        )
    }

    /// The outermost chart that a file is an input of, so that a subchart is reached through its parent.
    pub fn owner(&self, file: &Found) -> Option<Found> {
        if self.0.is_empty() {
            return None;
        }
        let owns = |folder: &Path| {
            let mut below =
                file.real.strip_prefix(folder).into_iter().flatten().map(|part| part.to_str().unwrap_or_default());
            match (below.next(), below.next()) {
                (Some("templates" | "crds"), Some(_)) => true,
                (Some("charts"), Some(subchart)) => self.0.contains(&folder.join("charts").join(subchart)),
                (Some(name), None) => matches!(name, "Chart.yaml" | "requirements.yaml") || name.contains("values"),
                _ => false,
            }
        };
        let (levels, _) =
            file.real.ancestors().enumerate().filter(|(_, folder)| self.0.contains(*folder) && owns(folder)).last()?;
        Some(file.join("../".repeat(levels)))
    }
}
