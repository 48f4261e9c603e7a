//! Where a command runs, and what its paths mean from there. Looks at no disk.

use crate::paths;

/// Where a command starts. Both paths are empty where that is unknown.
#[derive(Debug, Clone, Default)]
pub(crate) struct Folder {
    pub(crate) root: String,
    pub(crate) current: String,
    /// The branch that is checked out there.
    pub(crate) branch: Option<String>,
    /// What `~` stands for.
    pub(crate) home: Option<String>,
}

impl Folder {
    /// A path as the rules name it: from the root, where it is inside it.
    pub(crate) fn locate(&self, path: &str) -> String {
        // Tidied first, the `..` would take the `~` away.
        let path = paths::join(
            &self.current,
            &if path.starts_with("~/..") { self.without_tilde(path) } else { path.to_owned() },
        );
        let whole = self.without_tilde(&path);
        let inside = paths::within(&self.root, &whole);
        if inside.len() < whole.len() { inside.to_owned() } else { path }
    }

    /// A located path from the top of the file system, as far as that is known.
    pub(crate) fn absolute(&self, located: &str) -> String {
        self.without_tilde(&paths::join(&self.root, located))
    }

    fn without_tilde(&self, path: &str) -> String {
        let in_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        in_home.zip(self.home.as_ref()).map_or(path.to_owned(), |(rest, home)| format!("{home}{rest}"))
    }
}
