//! How much memory a process may take before it is killed.

use std::fs;
use std::path::Path;

/// Where one version of Linux's control groups keeps its figures.
struct Names {
    mount: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` that count files' pages, which the system takes back when it must.
    cached: [&'static str; 2],
}

const FIRST: Names = Names {
    mount: "sys/fs/cgroup/memory",
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cached: ["total_active_file", "total_inactive_file"],
};

const SECOND: Names = Names {
    mount: "sys/fs/cgroup",
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    cached: ["active_file", "inactive_file"],
};

/// The bytes that are free, within the limits of a container or of a scheduler such as Slurm.
pub fn free() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let available = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    available.into_iter().chain(left_in_groups(Path::new("/"))).min()
}

/// The least that is left in this process's control groups, or in any group above them.
fn left_in_groups(root: &Path) -> Option<u64> {
    let left = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let names = match controllers {
            "" => &SECOND,
            _ => controllers.split(',').any(|it| it == "memory").then_some(&FIRST)?,
        };
        // A container sees its own group at the top, and not under the path that is given here.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| left_in(&root.join(names.mount).join(group), names)).min()
    };
    fs::read_to_string(root.join("proc/self/cgroup")).ok()?.lines().filter_map(left).min()
}

fn left_in(group: &Path, names: &Names) -> Option<u64> {
    let text = |name: &str| fs::read_to_string(group.join(name)).unwrap_or_default();
    let number = |name: &str| text(name).trim().parse::<u64>().ok();
    let limit = names.limits.iter().filter_map(|name| number(name)).min()?;
    let statistics = text("memory.stat");
    let lines = statistics.lines().filter_map(|line| line.split_once(' '));
    let cached =
        lines.filter(|it| names.cached.contains(&it.0)).filter_map(|it| it.1.parse::<u64>().ok());
    Some(limit.saturating_sub(number(names.usage).unwrap_or(0).saturating_sub(cached.sum())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(groups: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let files = files.iter().map(|&(name, text)| (format!("sys/fs/cgroup/{name}"), text));
        for (name, text) in files.chain([("proc/self/cgroup".into(), groups)]) {
            fs::create_dir_all(root.path().join(&name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        left_in_groups(root.path())
    }

    #[test]
    fn a_limit_above_the_process_counts_and_cached_files_do_not() {
        let job = [
            ("slurm/job/step/memory.max", "max\n"),
            ("slurm/job/memory.max", "1000\n"),
            ("slurm/job/memory.current", "700\n"),
            ("slurm/job/memory.stat", "anon 200\nactive_file 100\ninactive_file 400\n"),
            ("slurm/memory.max", "5000\n"),
            ("other/memory.max", "10\n"),
        ];
        assert_eq!(left("0::/slurm/job/step\n", &job), Some(800));
        assert_eq!(left("0::/elsewhere\n", &job), None);
    }

    #[test]
    fn the_first_version_and_containers_are_seen() {
        let job = [
            ("memory/job/memory.limit_in_bytes", "900\n"),
            ("memory/job/memory.usage_in_bytes", "950\n"),
        ];
        assert_eq!(left("5:cpu:/\n4:blkio,memory:/job\n0::/\n", &job), Some(0));
        assert_eq!(
            left("4:memory:/docker/ab12\n", &[("memory/memory.limit_in_bytes", "64\n")]),
            Some(64)
        );
        assert_eq!(left("0::/\n", &[("memory.max", "99\n"), ("memory.high", "50\n")]), Some(50));
    }
}
