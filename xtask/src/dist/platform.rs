//! A wheel's platform tag, from what the binary itself asks of the system.

use anyhow::{Context, Result, bail};
use object::read::elf::ElfFile64;
use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Architecture, File, Object};

/// What every system that takes a manylinux wheel has. The loader comes with glibc.
const LINUX_LIBRARIES: [&str; 7] =
    ["libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libgcc_s.so.1", "ld-linux-"];
/// The oldest glibc that installers know a tag for on both processors.
const OLDEST_GLIBC: u32 = 17;

pub fn tag(binary: &[u8]) -> Result<String> {
    let file = File::parse(binary).context("it is not a compiled program")?;
    Ok(match (&file, file.architecture()) {
        (File::Elf64(elf), Architecture::X86_64) => format!("{}_x86_64", linux(elf)?),
        (File::Elf64(elf), Architecture::Aarch64) => format!("{}_aarch64", linux(elf)?),
        (File::MachO64(mach), Architecture::X86_64) => format!("{}_x86_64", macos(mach)?),
        (File::MachO64(mach), Architecture::Aarch64) => format!("{}_arm64", macos(mach)?),
        (File::Pe64(_), Architecture::X86_64) => "win_amd64".to_owned(),
        (File::Pe64(_), Architecture::Aarch64) => "win_arm64".to_owned(),
        (_, processor) => bail!("no platform tag is known for {:?} on {processor:?}", file.format()),
    })
}

fn linux(elf: &ElfFile64) -> Result<String> {
    let (endian, data, sections) = (elf.endian(), elf.data(), elf.elf_section_table());
    let mut libraries = Vec::new();
    for library in elf.import_libraries()? {
        libraries.push(str::from_utf8(library?.name())?);
    }
    // The loader insists on every version in this table, even one that only weak symbols use.
    let mut versions = Vec::new();
    if let Some((mut needs, names)) = sections.gnu_verneed(endian, data)? {
        let names = sections.strings(endian, data, names)?;
        while let Some((_, mut of_library)) = needs.next()? {
            while let Some(version) = of_library.next()? {
                versions.push(str::from_utf8(version.name(endian, names)?)?);
            }
        }
    }
    Ok(linux_family(&libraries, &versions))
}

/// Plain `linux` promises nothing, and so fits a binary that needs more than glibc, or another C library.
fn linux_family(libraries: &[&str], versions: &[&str]) -> String {
    let minor = |version: &str| match version {
        "ABI_DT_RELR" => Some(36),
        _ => version.strip_prefix("2.")?.split('.').next()?.parse::<u32>().ok(),
    };
    let minors: Option<Vec<_>> = versions.iter().filter_map(|name| name.strip_prefix("GLIBC_")).map(minor).collect();
    let is_everywhere = |library: &&str| LINUX_LIBRARIES.iter().any(|start| library.starts_with(start));
    match minors.and_then(|minors| minors.into_iter().max()) {
        Some(newest) if libraries.iter().all(is_everywhere) => format!("manylinux_2_{}", newest.max(OLDEST_GLIBC)),
        _ => "linux".to_owned(),
    }
}

fn macos(mach: &MachOFile64) -> Result<String> {
    let mut commands = mach.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        let oldest = match command.variant()? {
            LoadCommandVariant::BuildVersion(build, _) => build.minos.get(mach.endian()),
            LoadCommandVariant::VersionMin(minimum) => minimum.version.get(mach.endian()),
            _ => continue,
        };
        return Ok(macos_family(oldest.major(), oldest.minor()));
    }
    bail!("it does not say which macOS it needs")
}

/// From macOS 11 on, installers know whole versions only.
fn macos_family(major: u16, minor: u8) -> String {
    if major < 11 { format!("macosx_{major}_{minor}") } else { format!("macosx_{}_0", major + u16::from(minor > 0)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_version_of_glibc_decides() {
        let family = |versions| linux_family(&["libc.so.6", "libgcc_s.so.1", "ld-linux-x86-64.so.2"], versions);
        assert_eq!(family(&["GLIBC_2.9", "GLIBC_2.34", "GLIBC_2.3.4", "GCC_4.2.0"]), "manylinux_2_34");
        assert_eq!(family(&["GLIBC_2.2.5"]), "manylinux_2_17");
        assert_eq!(family(&["GLIBC_2.34", "GLIBC_ABI_DT_RELR"]), "manylinux_2_36");
    }

    #[test]
    fn another_library_or_an_unknown_version_is_no_manylinux() {
        assert_eq!(linux_family(&["libc.so.6", "libssl.so.3"], &["GLIBC_2.34"]), "linux");
        assert_eq!(linux_family(&["libc.so.6"], &["GLIBC_2.34", "GLIBC_PRIVATE"]), "linux");
        assert_eq!(linux_family(&[], &[]), "linux");
    }

    #[test]
    fn a_version_of_macos_is_never_rounded_down() {
        let families = [(10, 12), (11, 0), (13, 3)].map(|(major, minor)| macos_family(major, minor));
        assert_eq!(families, ["macosx_10_12", "macosx_11_0", "macosx_14_0"]);
    }

    #[test]
    fn a_program_has_a_tag_and_a_script_has_none() {
        let own = tag(&std::fs::read(std::env::current_exe().unwrap()).unwrap()).unwrap();
        assert_eq!(own.starts_with("manylinux_2_"), cfg!(all(target_os = "linux", target_env = "gnu")), "{own}");
        assert!(tag(b"#!/bin/sh\nexec agents \"$@\"\n").is_err());
    }
}
