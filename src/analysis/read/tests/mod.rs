//! Tests the readers on small files that follow the layout of the tools' real output.

mod exports;
mod profilers;
mod trtexec;

use std::io::Write;

use super::{content, files, tegrastats};
use crate::analysis::Analysis;
use crate::analysis::record::Record;

const KERNEL_SUMMARY: &str = "\
Time (%),Total Time (ns),Instances,Avg (ns),Name
75.5,3020000,12,251666.7,\"void gemm<float, 8>(float *)\"
24.5,980000,4,245000.0,pool
";
const ORIN_SAMPLE: &str = "03-04-2026 10:00:01 RAM 2500/7620MB (lfb 9x4MB) SWAP 12/3810MB (cached 0MB) \
    CPU [5%@960,80%@1200,off,off] EMC_FREQ 14%@2133 GR3D_FREQ 98%@[407] NVDEC off APE 200 cpu@48.5C \
    gpu@49.25C tj@49.5C VDD_IN 5900mW/5000mW VDD_SOC 1400mW/1300mW";

fn read(text: &str) -> Record {
    content::read(text.as_bytes()).unwrap()
}

fn refusal(text: &str) -> String {
    content::read(text.as_bytes()).unwrap_err().message
}

#[test]
fn a_table_reads_alike_however_it_was_saved_or_logged() {
    let clean = read(KERNEL_SUMMARY);
    assert_eq!(clean.gpu.as_ref().unwrap().kernel_ns, Some(4_000_000));
    let prefixed =
        |prefix| String::from_iter(KERNEL_SUMMARY.lines().map(|it| format!("{prefix}{it}\n")));
    let german = "Time (%);Total Time (ms);Instances;Avg (ns);Name\n\
        75,5;3,020;12;251666,7;void gemm<float, 8>(float *)\n24,5;0,980;4;245000,0;pool\n";
    let json = r#"[{"Time (%)":75.5,"Total Time (ns)":3020000,"Instances":12,"Name":"void gemm<float, 8>(float *)"},
        {"Time (%)":24.5,"Total Time (ns)":980000,"Instances":4,"Name":"pool"}]"#;
    for text in [
        KERNEL_SUMMARY.replace('\n', "\r\n"),
        KERNEL_SUMMARY.replace('\n', "\r"),
        KERNEL_SUMMARY.trim_end().to_owned(),
        KERNEL_SUMMARY.replace(',', "\t").replace("\t ", ", "),
        format!("\u{feff}A title\n\n```csv\n{KERNEL_SUMMARY}```\n"),
        prefixed("2026-03-04T10:00:01.1234567Z "),
        prefixed("Mar  4 10:00:01 orin job[41]: "),
        prefixed("\x1b[36mjob-1  | \x1b[0m"),
        prefixed("job  | "),
        prefixed("#7 0.412 "),
        prefixed("build\tTime it\t2026-03-04T10:00:01.1234567Z "),
        String::from_iter(
            (KERNEL_SUMMARY.split_inclusive('\n'))
                .map(|line| serde_json::json!({"log": line}).to_string() + "\n"),
        ),
        german.to_owned(),
        json.to_owned(),
        format!("Processing [r.sqlite] with [sum.py]...\n{json}\n"),
    ] {
        assert_eq!(read(&text), clean, "{text}");
    }
    let utf16 = Vec::from_iter(KERNEL_SUMMARY.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(content::read(&utf16), Ok(clean));
}

#[test]
fn what_is_empty_cut_off_or_foreign_is_refused() {
    let last_row = KERNEL_SUMMARY.find("24.5").unwrap();
    for end in [
        last_row - 9,
        last_row,
        last_row + 8,
        KERNEL_SUMMARY.find("75.5").unwrap(),
    ] {
        assert!(refusal(&KERNEL_SUMMARY[..end]).contains("cut off"), "{end}");
    }
    for (text, why) in [
        (" \n", "empty"),
        ("Dear Ann,\nit is slow.\n", "not the output"),
        (r#"{"name": "x"}"#, "JSON with no times"),
        (r#"[{"count": 1}, {"name": "a", "aver"#, "cut off"),
        (
            r#"{"traceEvents": [{"cat": "v8", "ts": 1, "dur": 2}]}"#,
            "torch.profiler",
        ),
        (
            r#"{"jsetup_profile": 2, "repeats": "later"}"#,
            "newer jsetup",
        ),
        ("==PROF== Connected to process 1\n", "no table"),
        (&ORIN_SAMPLE[..60], "cut off"),
    ] {
        assert!(refusal(text).contains(why), "{text}: {}", refusal(text));
    }
}

#[test]
fn tegrastats_of_every_chip_gives_its_figures() {
    let nano = "RAM 900/3964MB (lfb 3x4MB) IRAM 0/252kB(lfb 252kB) CPU [10%@102,3%@102] EMC_FREQ 2%@1600 \
        GR3D_FREQ 99%@921 PMIC@100C GPU@28C AO@29.5C POM_5V_IN 5206/3949 POM_5V_GPU 0/0";
    let tx2 = "RAM 900/7850MB (lfb 3x4MB) CPU [0%@2035,off] BCPU@35C GPU@-256C PMIC@100C VDD_IN 3624/3600";
    let xavier = "RAM 900/31919MB (lfb 3x4MB) CPU [1%@1190] EMC_FREQ 0% GR3D_FREQ 22% GPU@38C AUX@36C \
        GPU 1/0 CPU 20/0 SOC 300/0 CV 0/0 VDDRQ 4000/0 SYS5V 50000/0";
    let agx_orin = "RAM 900/62841MB (lfb 3x4MB) CPU [2%@729] GR3D_FREQ 43%@[305,0] tj@51C \
        VDD_GPU_SOC 2000mW/1mW VDD_CPU_CV 700mW/1mW VIN_SYS_5V0 3000mW/1mW";
    let thor = "RAM 900/125772MB (lfb 3x4MB) CPU [0%@972] GR3D_FREQ @[314,315,314] tj@38C soc012@37C \
        VDD_GPU 1962mW/1962mW VIN_SYS_5V0 5635mW/5635mW VIN 19780mW/19780mW";
    for (line, soc, expected) in [
        (nano, "t210", (Some(921), Some(0.99), 29.5, 5206)),
        (tx2, "t186", (None, None, 35.0, 3624)),
        (xavier, "t194", (None, Some(0.22), 38.0, 54321)),
        (ORIN_SAMPLE, "t234", (Some(407), Some(0.98), 49.5, 5900)),
        (agx_orin, "t234", (Some(305), Some(0.43), 51.0, 5700)),
        (thor, "t264", (Some(315), None, 38.0, 19780)),
    ] {
        let record = read(line);
        let it = record.telemetry.samples[0];
        let found = (
            it.gpu_mhz,
            it.gpu_load,
            it.temperature_c.unwrap(),
            it.power_mw.unwrap(),
        );
        assert_eq!((record.board.soc.as_deref(), found), (Some(soc), expected));
    }
    let it = tegrastats::sample(ORIN_SAMPLE).unwrap();
    assert_eq!(
        (it.cores, it.cores_off, it.cpu_load, it.cpu_mhz),
        (Some(4), Some(2), Some(0.8), Some(1200))
    );
    assert_eq!(
        (it.memory_mhz, it.memory_load, it.swap_used_mb),
        (Some(2133), Some(0.14), Some(12))
    );
}

#[test]
fn a_long_log_is_bounded_and_keeps_its_hottest_sample() {
    let line = |degrees| format!("RAM 1/2MB tj@{degrees}C\n");
    let log = line(40).repeat(1001) + &line(90) + &line(40).repeat(2000) + "RAM 1/2MB";
    let record = read(&log);
    assert!((1000..=2000).contains(&record.telemetry.samples.len()));
    assert_eq!(record.telemetry.max_temperature_c(), Some(90.0));
    assert!(record.notes[0].contains("last line"));
}

#[test]
fn a_folder_is_one_run_and_its_record_reads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(KERNEL_SUMMARY.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    write("a", &packed);
    write("b", ORIN_SAMPLE.as_bytes());
    write("c", trtexec::LOG.as_bytes());
    write("model.onnx", &[8, 7, 18, 0, 0, 1, 2]);
    write("notes.txt", b"It was slow.");
    let paths = [folder.path().to_owned()];
    let record = files::read(&paths).unwrap();
    let analysis = Analysis::of(&record);
    assert_eq!(
        (analysis.kernels.len(), analysis.board.unwrap().gpu_mhz),
        (2, Some(407))
    );
    assert_eq!(analysis.latency.unwrap().median_ns, 2_100_000);
    assert_eq!(read(&serde_json::to_string(&record).unwrap()), record);

    write("d", trtexec::LOG.replace("FP32+FP16", "FP32").as_bytes());
    assert!(
        files::read(&paths)
            .unwrap_err()
            .message
            .contains("its precision differs")
    );
    write("a", &packed[..packed.len() - 20]);
    assert!(files::read(&paths).unwrap_err().message.contains("cut off"));
}

#[test]
fn samples_of_another_time_are_noted_and_those_of_another_chip_refused() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["log", "samples"].map(|name| folder.path().join(name));
    std::fs::write(&paths[0], trtexec::LOG).unwrap();
    let with = |samples: &str| {
        std::fs::write(&paths[1], samples).unwrap();
        files::read(&paths)
    };
    assert!(with(ORIN_SAMPLE).unwrap().notes.is_empty());
    let later = with(&ORIN_SAMPLE.replace("10:00:01", "10:20:01")).unwrap();
    assert!(later.notes[0].contains("another run"));
    let reversed = files::read(&[paths[1].clone(), paths[0].clone()]);
    assert_eq!(reversed.unwrap().notes, later.notes);
    let xavier = with("RAM 900/7772MB AUX@36C").unwrap_err();
    assert!(xavier.message.contains("its chip differs"));
}

#[test]
fn an_earlier_record_or_another_batch_is_not_taken_for_a_repeat() {
    let folder = tempfile::tempdir().unwrap();
    let both = |texts: [String; 2]| {
        for (name, text) in ["a", "b"].into_iter().zip(texts) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        files::read(&[folder.path().to_owned()])
    };
    let record = |day: &str| {
        format!(
            r#"{{"jsetup_profile": 1, "label": "latest", "recorded_at": "2026-03-{day}T10:00:00Z"}}"#
        )
    };
    let days = both(["04", "05"].map(record)).unwrap_err();
    assert!(days.message.contains("its start time differs"));
    let log = |batch: u32| trtexec::LOG.replace("--fp16", &format!("--shapes=x:{batch}x3"));
    assert_eq!(both([1, 1].map(log)).unwrap().repeats.len(), 2);
    let batches = both([1, 8].map(log)).unwrap_err();
    assert!(batches.message.contains("its input shape differs"));
}
