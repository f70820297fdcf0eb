//! Which chart a file belongs to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::source::walk::Found;

/// Knows the folders that hold a Chart.yaml.
pub struct Charts(HashSet<PathBuf>);

impl Charts {
    pub fn among(files: &[Found], roots: &[Found]) -> Self {
        let walked = files
            .iter()
            .filter(|file| file.is_called("Chart.yaml"))
            .filter_map(|file| file.real.parent());
        let above: HashSet<&Path> = roots.iter().flat_map(|root| root.real.ancestors()).collect();
        Self(
            walked
                .chain(above.into_iter().filter(|folder| folder.join("Chart.yaml").is_file()))
                .map(Path::to_owned)
                .collect(),
        )
    }

    /// The outermost chart that a file is an input of, so that a subchart is reached through its
    /// parent. The flag says that only the file's name makes it one, so it should be read as a file
    /// too.
    pub fn owner(&self, file: &Found) -> Option<(Found, bool)> {
        if self.0.is_empty() {
            return None;
        }
        let owns = |folder: &Path| {
            let mut below = file
                .real
                .strip_prefix(folder)
                .into_iter()
                .flatten()
                .map(|part| part.to_str().unwrap_or_default());
            match (below.next()?, below.next()) {
                ("templates" | "crds", Some(_))
                | (
                    "Chart.yaml" | "requirements.yaml" | "values.yaml" | "values.schema.json",
                    None,
                ) => Some(false),
                ("charts", Some(subchart))
                    if subchart.ends_with(".tgz")
                        || self.0.contains(&folder.join("charts").join(subchart)) =>
                {
                    Some(false)
                }
                (first, _) => (matches!(first, "ci" | "values")
                    || file.file_name().contains("values"))
                .then_some(true),
            }
        };
        let owners = file
            .real
            .ancestors()
            .enumerate()
            .filter(|(_, folder)| self.0.contains(*folder))
            .filter_map(|(levels, folder)| Some((levels, owns(folder)?)));
        let (levels, is_guess) = owners.max_by_key(|&(levels, is_guess)| {
            (!is_guess, if is_guess { usize::MAX - levels } else { levels })
        })?;
        let chart = file.join("../".repeat(levels));
        // A subchart's own values file leads to the subchart, and that to its parent.
        Some((if is_guess { self.owner(&chart.join("Chart.yaml"))?.0 } else { chart }, is_guess))
    }
}
