use super::{KERNEL_SUMMARY, read, refusal};
use crate::analysis::read::rows::brief;
use crate::analysis::record::Direction;

const NVPROF: &str = "\
==7== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   75.00%  1.5000ms         3  500.00us  400.00us  600.00us  void scale<float>(float*, int)
                   25.00%  500.00us         1  500.00us  500.00us  500.00us  [CUDA memcpy HtoD]
      API calls:  100.00%  2.00000s         2  1.00000s  1.00000s  1.00000s  cudaMalloc

==7== NVTX result:
 GPU activities:  100.00%  1.5000ms         3  500.00us  400.00us  600.00us  void scale<float>(float*, int)
";
const NCU: &str = "\
[41] app@127.0.0.1
  scale(float *) (8, 1, 1)x(64, 1, 1), Device 0, CC 8.7, Invocations 2
    Section: GPU Speed Of Light Throughput
    ----------------------- ----------- -------- -------- --------
    Metric Name             Metric Unit  Minimum  Maximum  Average
    ----------------------- ----------- -------- -------- --------
    Duration                         us 1,000.00 2,000.00 1,500.00
    Memory Throughput                 %    80.00    90.00    85.00
    Memory Throughput           Gbyte/s    11.00    13.00    12.00
    Achieved Occupancy                %   110.00   130.00   120.00
    ----------------------- ----------- -------- -------- --------

  scale(float *), 2020-Nov-02 19:24:33, Context 1, Stream 7
    Section: GPU Speed Of Light
    -------------- --------------- ---------
    Duration               msecond      1,00
    Memory [%]                   %     45,00
    -------------- --------------- ---------
";

#[test]
fn nvprofs_text_gives_kernels_copies_and_calls_once() {
    let record = read(NVPROF);
    assert_eq!(
        brief(&record.kernels),
        [("void scale<float>(float*, int)", 3, 1_500_000)]
    );
    assert_eq!(
        (record.copies[0].direction, record.copies[0].duration_ns),
        (Direction::ToDevice, 500_000)
    );
    assert_eq!(record.api_calls[0].duration_ns, 2_000_000_000);
    assert!(refusal(&NVPROF[..NVPROF.find("25.00%").unwrap()]).contains("cut off"));
}

#[test]
fn nvprofs_trace_reads_alike_as_csv_and_text() {
    let csv = "==7== Profiling result:\nStart,Duration,Device,Stream,Name\nms,us,,,\n\
        1.0,100.0,X1 (0),7,[CUDA memcpy DtoH]\n1.5,250.0,X1 (0),7,add(int) [21]\n1.75,250.0,X1 (0),7,add(int) [22]\n";
    let text = "==7== Profiling result:\n   Start  Duration  Device  Stream  Name\n\
        1.0000ms  100.00us  X1 (0)       7  [CUDA memcpy DtoH]\n\
        1.5000ms  250.00us  X1 (0)       7  add(int) [21]\n\
        1.7500ms  250.00us  X1 (0)       7  add(int) [22]\n";
    for record in [read(csv), read(text)] {
        assert_eq!(brief(&record.kernels), [("add(int)", 2, 500_000)]);
        let it = record.gpu.unwrap().timeline.unwrap();
        assert_eq!(
            (it.span_ns, it.busy_ns, it.copying_ns),
            (1_000_000, 500_000, 100_000)
        );
    }
}

#[test]
fn nvprofs_metrics_have_no_times() {
    let csv = "Kernel,Invocations,Metric Name,Avg\nadd,4,l2_utilization,Low (2)\n\
        add,4,dram_utilization,High (9)\nadd,4,achieved_occupancy,0.5\n";
    let text = "==7== Metric result:\n    Kernel: add\n  4  dram_utilization  Device Memory Utilization  High (9)  High (9)  High (9)\n\
        4  achieved_occupancy  Achieved Occupancy  0.4  0.6  0.5\n";
    for record in [read(csv), read(text)] {
        let it = &record.kernel_metrics[0];
        assert_eq!(
            (it.launches, it.memory_percent, it.occupancy_percent),
            (4, Some(90.0), Some(50.0))
        );
        assert_eq!((it.duration_ns, &record.gpu), (None, &None));
    }
}

#[test]
fn ncus_figures_are_weighted_by_time_and_a_trace_wins_over_them() {
    let mut record = read(NCU);
    assert_eq!(brief(&record.kernels), [("scale(float *)", 3, 4_000_000)]);
    let it = &record.kernel_metrics[0];
    assert_eq!(
        (it.memory_percent, it.occupancy_percent, record.board.sm),
        (Some(75.0), Some(100.0), Some(87))
    );
    assert!(refusal(&NCU[..NCU.find("45,00").unwrap()]).contains("cut off"));
    record.merge(read(KERNEL_SUMMARY));
    assert_eq!((record.kernels.len(), record.kernel_metrics.len()), (2, 1));
}

#[test]
fn nsyss_reports_count_each_kernel_once_and_only_cudas_calls() {
    let more = "Time (%),Total Time (ns),Num Calls,Name\n100.0,50,1,poll\n\
        Time (%),Total Time (ns),Num Calls,Name\n100.0,70,2,cudaMalloc\n\
        Time (%),Total Time (ns),Instances,Style,Range\n100.0,90,1,PushPop,:forward\n\
        Time (%),Total Time (ns),Count,Operation\n90.0,9,1,[CUDA memcpy Device-to-Host]\n10.0,1,1,[CUDA memset]\n\
        Total (MB),Count,Operation\n1.500,1,[CUDA memcpy Device-to-Host]\n";
    let record = read(&format!("{KERNEL_SUMMARY}{more}{KERNEL_SUMMARY}"));
    let gpu = record.gpu.unwrap();
    assert_eq!(
        (gpu.kernel_ns, gpu.graph_ns, gpu.copy_ns),
        (Some(4_000_000), None, Some(9))
    );
    assert_eq!(
        (record.api_calls.len(), &*record.ranges[0].name),
        (1, "forward")
    );
    assert_eq!(
        (record.copies[0].direction, record.copies[0].bytes),
        (Direction::ToHost, Some(1_500_000))
    );
}

#[test]
fn a_torch_trace_keeps_nanoseconds_and_names_the_gpu_that_it_used() {
    let record = read(
        r#"{"deviceProperties": [{"id": 0, "name": "a"}, {"id": 1, "name": "b", "computeMajor": 8, "computeMinor": 7}],
        "traceEvents": [{"ph": "M", "name": "process_name", "args": {"name": "python"}},
        {"cat": "gpu_memcpy", "name": "Memcpy HtoD (Pageable -> Device)", "ts": 1700000000000000, "dur": 2, "args": {"device": 1}},
        {"cat": "kernel", "name": "relu", "ts": 1700000000000003.25, "dur": 1.5, "args": {"device": 1}}]}"#,
    );
    assert_eq!(brief(&record.kernels), [("relu", 1, 1500)]);
    assert_eq!(
        (record.copies[0].pageable_ns, record.board.sm),
        (Some(2000), Some(87))
    );
    assert_eq!(record.gpu.unwrap().timeline.unwrap().span_ns, 4750);
}

#[test]
fn several_runs_in_one_file_are_never_mixed_in_silence() {
    let start = "==7== NVPROF is profiling process 7, command: ./app\n";
    let empty = "==7== Profiling result:\nNo kernels were profiled.\n";
    let nvprof = read(&[start, empty, start, NVPROF, start, NVPROF].concat());
    assert_eq!(nvprof.kernels, read(NVPROF).kernels);
    assert!(nvprof.notes[0].contains("3 runs"));
    assert!(read(&[start, NVPROF].concat()).notes.is_empty());

    assert!(read(&KERNEL_SUMMARY.repeat(2)).notes[0].contains("2 runs"));
    let ncu = "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,add,Duration,us,5\n";
    assert!(read(ncu).notes.is_empty());
    assert!(read(&ncu.repeat(2)).notes[0].contains("added up"));
}

#[test]
fn nvprofs_text_may_have_commas_for_its_spaces() {
    let text = "Time(%),Time,Calls,Avg,Min,Max,Name\n\
        100.00%,1.5000ms,3,500.00us,400.00us,600.00us,axis(float*, int)\n";
    assert_eq!(
        brief(&read(text).kernels),
        [("axis(float*, int)", 3, 1_500_000)]
    );
}
