//! A wheel with no Python in it: installers put its one script, the binary, on `PATH`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::files::{files_under, write};
use crate::home::text;
use crate::tools::Run;

/// Writes the wheel into `folder`. What `prefix` holds is moved, not copied.
pub fn pack(prefix: &Path, package: &Value, platform: &str, folder: &Path) -> Result<PathBuf> {
    // A hyphen, as in 1.0.0-rc.1, would end the version in a wheel's name.
    let version = text(&package["version"]).replace('-', ".");
    let [data, info] = ["data", "dist-info"].map(|kind| format!("agents-{version}.{kind}"));
    let tag = format!("py3-none-{platform}");

    std::fs::create_dir_all(prefix.join(&data).join("data"))?;
    std::fs::rename(prefix.join("bin"), prefix.join(&data).join("scripts"))?;
    std::fs::rename(prefix.join("share"), prefix.join(&data).join("data/share"))?;
    let (summary, licence) = (text(&package["description"]), text(&package["license"]));
    write(
        &prefix.join(&info).join("METADATA"),
        format!("Metadata-Version: 2.1\nName: agents\nVersion: {version}\nSummary: {summary}\nLicense: {licence}\n"),
    )?;
    write(
        &prefix.join(&info).join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;
    write(&prefix.join(&info).join("RECORD"), record(prefix)? + &format!("{info}/RECORD,,\n"))?;

    let wheel = folder.join(format!("agents-{version}-{tag}.whl"));
    let mut zip = Command::new("python3");
    zip.args(["-m", "zipfile", "--create"]).arg(&wheel).args([data, info]).current_dir(prefix).run_quietly()?;
    Ok(wheel)
}

/// The path, digest and size of each file.
fn record(top: &Path) -> Result<String> {
    let row = |file: &PathBuf| {
        let (path, content) = (file.strip_prefix(top)?.to_string_lossy().replace('\\', "/"), std::fs::read(file)?);
        Ok(format!("{path},sha256={},{}\n", BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&content)), content.len()))
    };
    files_under(top, usize::MAX)?.iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_has_each_file_s_digest_in_the_alphabet_for_urls_and_unpadded() {
        let top = tempfile::tempdir().unwrap();
        write(&top.path().join("a/b/empty"), "").unwrap();
        assert_eq!(record(top.path()).unwrap(), "a/b/empty,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\n");
    }
}
