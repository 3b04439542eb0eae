# The Python projects whose GPU build for a Jetson is not on PyPI, and where that build is.
# Of the builds that fit a board and a requirement, the first is taken.
#
# `numpy` replaces the wheel's own requirement, which names the NumPy that its builder happened to
# have. No sha256 here comes from NVIDIA, and a build has none where no source gives one. `apt` is
# what the build loads in order to use the GPU, and is inferred from the release's CUDA and cuDNN.
version: 1
projects:
  - name: onnxruntime-gpu
    check: import onnxruntime
    # Both write the folder `onnxruntime`, so the one that was installed last is imported.
    replaces: [onnxruntime]
    confidence: confirmed
    source: [onnxruntime]
    builds:
      - version: "1.11.0"
        l4t: {from: "32.7", before: "33"}
        python: "3.6"
        url: https://nvidia.box.com/shared/static/pmsqsiaw4pg9qrbeckcbymho6c01jj4z.whl
        # 1.19.5 dies with "Illegal instruction" on these boards.
        numpy: ==1.19.4
        apt: &jetpack-4 [cuda-libraries-10-2, libcudnn8]
        confidence: reported
        source: [jetson-zoo, numpy, users]

      - version: "1.10.0"
        l4t: {from: "32.4.3", before: "33"}
        python: "3.6"
        url: https://nvidia.box.com/shared/static/jy7nqva7l88mq9i8bw3g3sklzf4kccn2.whl
        sha256: a608b7a4a4fc6ad5c90d6005edbfe0851847b991b08aafff4549bbbbdb938bf6
        numpy: ==1.19.4
        apt: *jetpack-4
        confidence: reported
        source: [jetson-zoo, yggdrasil, numpy]

      # The Zoo's 1.18.0 needs GLIBCXX_3.4.29, which Ubuntu 20.04 lacks (ultralytics, number 18655).
      - version: "1.16.0"
        l4t: {from: "35.4", before: "36"}
        python: "3.8"
        url: https://nvidia.box.com/shared/static/iizg3ggrtdkqawkmebbfixo7sce6j365.whl
        # The bindings of TensorRT 8.4 and 8.5 use np.bool, which NumPy 1.24 removed.
        numpy: &before-1-24 ">=1.23.5,<1.24"
        apt: &jetpack-5 [cuda-libraries-11-4, libcudnn8]
        confidence: reported
        source: [jetson-zoo, users]

      - version: "1.17.0"
        l4t: {from: "35.4", before: "36"}
        python: "3.8"
        url: https://nvidia.box.com/shared/static/zostg6agm00fb6t5uisw51qi6kpcuwzd.whl
        numpy: *before-1-24
        apt: *jetpack-5
        confidence: reported
        source: [jetson-zoo, ultralytics]

      - version: "1.15.1"
        l4t: {from: "35.2", before: "36"}
        python: "3.8"
        url: https://nvidia.box.com/shared/static/mvdcltm9ewdy2d5nurkiqorofz1s53ww.whl
        numpy: *before-1-24
        apt: *jetpack-5
        confidence: reported
        source: [jetson-zoo, users]

      # It is reported to find no GPU on JetPack 5.1 (onnxruntime, number 6124).
      - version: "1.12.1"
        l4t: {from: "34.1", before: "35.2"}
        python: "3.8"
        url: https://nvidia.box.com/shared/static/v59xkrnvederwewo2f1jtv6yurl92xso.whl
        numpy: *before-1-24
        apt: *jetpack-5
        confidence: reported
        source: [jetson-zoo, users]

      # It needs cuDNN 8, so it falls back to the CPU from JetPack 6.1 on.
      - version: "1.18.0"
        l4t: {from: "36.2", before: "36.4"}
        python: "3.10"
        url: https://nvidia.box.com/shared/static/48dtuob7meiw6ebgfsfqakc9vse62sg4.whl
        numpy: ">=1.26,<2"
        apt: [cuda-libraries-12-2, libcudnn8]
        confidence: reported
        source: [jetson-zoo, ultralytics]

      # This index has replaced files before: an earlier 1.23.0 had another checksum.
      - version: "1.23.0"
        l4t: {from: "36.4", before: "37"}
        python: "3.10"
        url: https://pypi.jetson-ai-lab.io/jp6/cu126/+f/4eb/e6a8902dc7708/onnxruntime_gpu-1.23.0-cp310-cp310-linux_aarch64.whl
        sha256: 4ebe6a8902dc7708434b2e1541b3fe629ebf434e16ab5537d1d6a622b42c622b
        numpy: ">=1.21.6,<2"
        apt: &jetpack-6-1 [cuda-libraries-12-6, libcudnn9-cuda-12]
        confidence: reported
        source: [onnxruntime, users]

      # Users move to this one for NumPy 2.
      - version: "1.24.0"
        l4t: {from: "36.4", before: "37"}
        python: "3.10"
        url: https://pypi.jetson-ai-lab.io/jp6/cu126/+f/d98/0b934b9a29c1a/onnxruntime_gpu-1.24.0-cp310-cp310-linux_aarch64.whl
        sha256: d980b934b9a29c1a9d6f39751edd7662b69fadd75556a10ff363773a58ce0950
        apt: *jetpack-6-1
        confidence: reported
        source: [users]

      - version: "1.24.0"
        l4t: {from: "38", before: "40"}
        python: "3.12"
        url: https://pypi.jetson-ai-lab.io/sbsa/cu130/+f/012/c10bef23a39f0/onnxruntime_gpu-1.24.0-cp312-cp312-linux_aarch64.whl
        sha256: 012c10bef23a39f074730d158b72f797a7314f2695c65835a0669b57282422f6
        apt: [libcudnn9-cuda-13]
        note: it is reported to work on Thor, and may have no code for Orin's GPU
        confidence: reported
        source: [users]

  # PyPI has a build for aarch64 that runs on the CPU alone. Both checksums come from one project.
  - name: tensorflow
    check: import tensorflow
    has_cpu_build: true
    confidence: reported
    source: [jetson-containers]
    builds:
      - version: "2.12.0"
        l4t: {from: "35.4", before: "36"}
        python: "3.8"
        url: https://developer.download.nvidia.com/compute/redist/jp/v512/tensorflow/tensorflow-2.12.0+nv23.06-cp38-cp38-linux_aarch64.whl
        sha256: ed0cb20b2d6100e5f508579d670a1e3c362f2020573f2d88d1ebb15f9f9d20c2
        apt: *jetpack-5
        confidence: reported
        source: [users]

      - version: "2.16.1"
        l4t: {from: "36.4", before: "37"}
        python: "3.10"
        url: https://developer.download.nvidia.com/compute/redist/jp/v61/tensorflow/tensorflow-2.16.1+nv24.08-cp310-cp310-linux_aarch64.whl
        sha256: ee3cd33c24f75ec9d429580499ae9c7bfdcb4a833b4e92e8b3b1092659fb287c
        apt: *jetpack-6-1
        confidence: reported
        source: [users]
