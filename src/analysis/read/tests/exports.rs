use crate::analysis::read::files;
use crate::analysis::read::rows::brief;
use crate::analysis::record::Record;
use crate::base::error::Result;

const STRINGS: &str = "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
    INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'TOKEN=secret');";

/// Reads the export that `sql` builds, after dropping `cut` bytes from its end.
fn read(sql: &str, cut: u64) -> Result<Record> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a ?#%41.sqlite");
    let export = rusqlite::Connection::open(&path).unwrap();
    export
        .execute_batch(&format!("PRAGMA synchronous = OFF; {sql}"))
        .unwrap();
    drop(export);
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len(file.metadata().unwrap().len() - cut).unwrap();
    let record = files::read(&[path]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    record
}

#[test]
fn work_that_overlaps_counts_once_on_each_gpu() {
    let sql = format!(
        "{STRINGS} CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, shortName);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (50, 150, 0, 1), (0, 100, 0, 1), (0, 100, 1, 1), (9, 0, 0, 1);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, copyKind, bytes, srcKind, dstKind);
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (140, 170, 0, 1, 8, 0, 2), (190, 200, 0, 1, 8, 1, 2);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (0, 7, 2);"
    );
    let record = read(&sql, 0).unwrap();
    assert!(!format!("{record:?}").contains("secret"));
    assert_eq!(brief(&record.kernels), [("gemm", 3, 300)]);
    assert_eq!(
        (&*record.api_calls[0].name, record.copies[0].pageable_ns),
        ("cudaLaunchKernel", Some(30))
    );
    let it = record.gpu.unwrap().timeline.unwrap();
    assert_eq!(
        (
            it.gpus,
            it.span_ns,
            it.busy_ns,
            it.copying_ns,
            it.short_gaps_ns
        ),
        (2, 300, 250, 30, 20)
    );
    assert!(read(&sql, 5000).unwrap_err().message.contains("cut off"));
}

#[test]
fn a_graph_counts_as_its_kernels_or_as_a_whole() {
    let sql = format!(
        "{STRINGS} CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, globalPid, correlationId, graphId);
        INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (0, 50, 1, 7, 4), (60, 90, 1, 8, 4);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, correlationId, demangledName, graphNodeId);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 40, 1, 7, 1, 11);"
    );
    let gpu = read(&sql, 0).unwrap().gpu.unwrap();
    assert_eq!(
        (gpu.kernel_ns, gpu.graph_ns, gpu.copy_ns),
        (Some(40), Some(30), Some(0))
    );
}

#[test]
fn nvprofs_timeline_is_read_and_another_database_is_not() {
    let nvvp =
        "CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, '_Z3addi');
        CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (start, end, name);
        INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (10, 30, 1);";
    assert_eq!(brief(&read(nvvp, 0).unwrap().kernels), [("_Z3addi", 1, 20)]);
    assert!(
        read("CREATE TABLE notes (text)", 0)
            .unwrap_err()
            .message
            .contains("did not write")
    );
}
