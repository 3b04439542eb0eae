//! Reads an SQLite export of Nsight Systems, or a timeline of nvprof, which has nearly the same
//! tables. An export can hold the environment, so only named tables are read, and of the strings
//! only the names of kernels and calls.
//!
//! Each table is streamed once, because SQLite's own `GROUP BY` sorts all rows first.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::activity::{Activity, Tally};
use super::timeline::Work;
use crate::analysis::record::{Board, Direction, Record};
use crate::base::error::{Error, Result};

const KERNELS: [&str; 2] = [
    "CUPTI_ACTIVITY_KIND_KERNEL",
    "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL",
];
/// The table of strings and its key, in nsys's export and in nvprof's.
const STRINGS: [(&str, &str); 2] = [("StringIds", "id"), ("StringTable", "_id_")];

type Sql<T> = rusqlite::Result<T>;

pub fn read(path: &Path) -> Result<Record> {
    let read = std::thread::scope(|threads| {
        // The calls are as many as the kernels, so they are read beside them.
        let calls = threads.spawn(|| Export::open(path)?.calls());
        let export = Export::open(path)?;
        if export.strings.is_none() {
            return Ok(None);
        }
        let mut activity = Activity::default();
        export.add_kernels(&mut activity)?;
        export.add_copies(&mut activity)?;
        for (name, tally) in calls.join().expect("reading a table does not panic")? {
            activity.calls.add(&name, tally);
        }
        Sql::Ok(Some(Record {
            board: export.board()?,
            ..activity.into_trace()
        }))
    });
    match read {
        Ok(Some(record)) => Ok(record),
        Ok(None) => Err(super::of_another_kind(
            "a database that Nsight Systems did not write",
        )),
        Err(error) => Err(Error::invalid(format!("it is cut off or damaged: {error}"))
            .help("copy it again, or make it anew with `nsys export --type sqlite REPORT`")),
    }
}

struct Export {
    connection: Connection,
    strings: Option<(&'static str, &'static str)>,
}

impl Export {
    /// Opens the file as immutable, so that SQLite writes no journal or lock beside it.
    fn open(path: &Path) -> Sql<Self> {
        let bytes = path.as_os_str().as_bytes().iter();
        let encoded = String::from_iter(bytes.map(|byte| format!("%{byte:02x}")));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut export = Self {
            connection: Connection::open_with_flags(format!("file:{encoded}?immutable=1"), flags)?,
            strings: None,
        };
        for (table, key) in STRINGS {
            if export.columns(table)?.iter().any(|column| column == key) {
                export.strings.get_or_insert((table, key));
            }
        }
        Ok(export)
    }

    /// Lists a table's columns. A table with no rows may be absent, and a view counts as absent.
    fn columns(&self, table: &str) -> Sql<Vec<String>> {
        let mut query = self.connection.prepare(
            "SELECT name FROM pragma_table_info(?1)
             WHERE EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1)",
        )?;
        query.query_map([table], |row| row.get(0))?.collect()
    }

    /// Calls `visit` with the numbers in each row. Each of `wanted` lists the names that a column
    /// has had, and a column that is missing gives `None`.
    fn scan<const N: usize>(
        &self,
        table: &str,
        wanted: [&str; N],
        mut visit: impl FnMut([Option<i64>; N]),
    ) -> Sql<()> {
        let columns = self.columns(table)?;
        if columns.is_empty() {
            return Ok(());
        }
        let chosen = wanted.map(|names| {
            let found = names
                .split(' ')
                .find(|name| columns.iter().any(|it| it == name));
            found.map_or("NULL".to_owned(), |name| format!("[{name}]"))
        });
        let sql = format!("SELECT {} FROM {table}", chosen.join(", "));
        let mut query = self.connection.prepare(&sql)?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            visit(std::array::from_fn(|at| match row.get_ref(at) {
                Ok(ValueRef::Integer(number)) => Some(number),
                _ => None,
            }));
        }
        Ok(())
    }

    fn string(&self, id: Option<i64>) -> Sql<Option<String>> {
        let (Some((table, key)), Some(id)) = (self.strings, id) else {
            return Ok(None);
        };
        let sql = format!("SELECT value FROM {table} WHERE {key} = ?1");
        let found = self
            .connection
            .query_row(&sql, [id], |row| Ok(text(row.get_ref(0)?)));
        Ok(found.optional()?.flatten())
    }

    fn add_kernels(&self, activity: &mut Activity) -> Sql<()> {
        let mut graphs = Vec::new();
        let wanted = [
            "start",
            "end",
            "deviceId",
            "graphId",
            "globalPid",
            "correlationId",
        ];
        self.scan("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", wanted, |row| {
            graphs.push(row)
        })?;
        // A graph launch counts as its kernels or as a whole, but never as both.
        let mut has_kernels =
            HashMap::<_, _>::from_iter(graphs.iter().map(|it| ((it[4], it[5]), false)));

        let mut by_name = BTreeMap::<Option<i64>, Tally>::new();
        let mut add = |start, end, device: Option<i64>, name| {
            if let Some((start, end)) = interval(start, end) {
                by_name
                    .entry(name)
                    .or_default()
                    .add(Tally::one(end.abs_diff(start)));
                activity
                    .intervals
                    .add(device.unwrap_or(0), Work::Compute, start, end);
            }
        };
        let name = "demangledName shortName name";
        for table in KERNELS {
            if graphs.is_empty() {
                // The columns of a graph's launch are far along the row, and slow to reach.
                self.scan(table, ["start", "end", "deviceId", name], |it| {
                    add(it[0], it[1], it[2], it[3])
                })?;
                continue;
            }
            let wanted = [
                "start",
                "end",
                "deviceId",
                name,
                "globalPid",
                "correlationId",
                "graphNodeId",
            ];
            self.scan(
                table,
                wanted,
                |[start, end, device, name, process, launch, node]| {
                    add(start, end, device, name);
                    if node > Some(0) {
                        has_kernels
                            .entry((process, launch))
                            .and_modify(|has| *has = true);
                    }
                },
            )?;
        }
        for (id, tally) in by_name {
            let name = self.string(id)?;
            activity
                .kernels
                .add(name.as_deref().unwrap_or("(unnamed)"), tally);
        }
        for [start, end, device, id, process, launch] in graphs {
            if let Some((start, end)) =
                interval(start, end).filter(|_| !has_kernels[&(process, launch)])
            {
                let name = format!("CUDA graph {}", id.unwrap_or(0));
                activity.graphs.add(&name, Tally::one(end.abs_diff(start)));
                activity
                    .intervals
                    .add(device.unwrap_or(0), Work::Compute, start, end);
            }
        }
        Ok(())
    }

    fn add_copies(&self, activity: &mut Activity) -> Sql<()> {
        // nsys numbers the kinds of memory from 0, and nvprof from 1.
        let pageable = Some(i64::from(self.strings != Some(STRINGS[0])));
        let wanted = [
            "start", "end", "deviceId", "copyKind", "bytes", "srcKind", "dstKind",
        ];
        self.scan(
            "CUPTI_ACTIVITY_KIND_MEMCPY",
            wanted,
            |[start, end, device, kind, bytes, from, to]| {
                let Some((start, end)) = interval(start, end) else {
                    return;
                };
                let direction = match kind {
                    Some(1 | 3 | 11) => Direction::ToDevice,
                    Some(2 | 4 | 12) => Direction::ToHost,
                    Some(5..=8 | 13) => Direction::OnDevice,
                    _ => Direction::Other,
                };
                let bytes = bytes.and_then(|bytes| bytes.try_into().ok());
                let is_pageable = from.map(|_| from == pageable || to == pageable);
                activity.copy(
                    direction,
                    Tally::one(end.abs_diff(start)),
                    bytes,
                    is_pageable,
                );
                activity
                    .intervals
                    .add(device.unwrap_or(0), Work::Copy, start, end);
            },
        )?;
        self.scan(
            "CUPTI_ACTIVITY_KIND_MEMSET",
            ["start", "end", "deviceId"],
            |[start, end, device]| {
                if let Some((start, end)) = interval(start, end) {
                    activity
                        .intervals
                        .add(device.unwrap_or(0), Work::Copy, start, end);
                }
            },
        )
    }

    fn calls(&self) -> Sql<Vec<(String, Tally)>> {
        let mut by_name = BTreeMap::<Option<i64>, Tally>::new();
        self.scan(
            "CUPTI_ACTIVITY_KIND_RUNTIME",
            ["start", "end", "nameId"],
            |[start, end, name]| {
                if let Some((start, end)) = interval(start, end) {
                    by_name
                        .entry(name)
                        .or_default()
                        .add(Tally::one(end.abs_diff(start)));
                }
            },
        )?;
        let mut calls = Vec::new();
        for (id, tally) in by_name {
            calls.extend(
                self.string(id)?
                    .map(|name| (without_version(&name).to_owned(), tally)),
            );
        }
        Ok(calls)
    }

    /// Reads the GPU's identity, unless the machine has GPUs of several kinds.
    fn board(&self) -> Sql<Board> {
        let mut board = Board::default();
        for table in [
            "TARGET_INFO_GPU",
            "TARGET_INFO_CUDA_GPU",
            "CUPTI_ACTIVITY_KIND_DEVICE",
        ] {
            let wanted = [
                "computeMajor computeCapabilityMajor",
                "computeMinor computeCapabilityMinor",
                "smCount numMultiprocessors",
                "totalMemory globalMemorySize",
            ];
            let mut gpus = Vec::new();
            self.scan(table, wanted, |row| {
                gpus.push(row.map(|it| u64::try_from(it?).ok()))
            })?;
            gpus.dedup();
            let [[major, minor, sm_count, bytes]] = gpus[..] else {
                continue;
            };
            let small = |number: Option<u64>| u16::try_from(number?).ok().map(u32::from);
            let sm = small(major)
                .zip(small(minor))
                .map(|(major, minor)| major * 10 + minor);
            board.sm = board.sm.or(sm.filter(|sm| *sm > 0));
            board.sm_count = board
                .sm_count
                .or(small(sm_count).filter(|count| *count > 0));
            board.memory_mb = board.memory_mb.or(bytes.map(|bytes| bytes >> 20));
            if board.gpu.is_none() && self.columns(table)?.iter().any(|it| it == "name") {
                let sql = format!("SELECT name FROM {table}");
                board.gpu = self
                    .connection
                    .query_row(&sql, [], |row| Ok(text(row.get_ref(0)?)))?;
            }
        }
        Ok(board)
    }
}

fn text(value: ValueRef) -> Option<String> {
    match value {
        ValueRef::Text(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
        _ => None,
    }
}

/// Work that had not ended when the trace did has no interval.
fn interval(start: Option<i64>, end: Option<i64>) -> Option<(i64, i64)> {
    start.zip(end).filter(|(start, end)| end >= start)
}

/// Drops the version from a name such as `cudaMalloc_v3020`, as `nsys stats` does.
fn without_version(name: &str) -> &str {
    match name.rsplit_once("_v") {
        Some((base, version)) if version.len() >= 4 && version.parse::<u32>().is_ok() => base,
        _ => name,
    }
}
