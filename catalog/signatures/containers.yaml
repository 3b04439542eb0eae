version: 1
title: Containers
causes:
  - id: container-runtime
    explains: [nvml-unsupported]
    advice:
      - when: [default-runtime]
        summary: NVIDIA's runtime is not Docker's default, so image builds get neither the GPU nor its libraries.
        jsetup: "Add the step `docker: true` to the recipe."
        by_hand: >-
          Run `sudo nvidia-ctk runtime configure --runtime=docker --set-as-default`, or add `"default-runtime": "nvidia"` beside
          `runtimes` in /etc/docker/daemon.json. Then run `sudo systemctl restart docker`; `docker info` shows the default.
      - when: [old-client]
        summary: This Docker client or Python `docker-compose` is too old for the daemon.
        by_hand: >-
          Use `docker compose` (the package `docker-compose-v2`, or `docker-compose-plugin` with docker-ce), and upgrade the
          program that calls Docker.
      - when: [device]
        summary: A device that the container is given does not exist on the host.
        by_hand: >-
          Connect the device, or take its `--device` option (in Compose, its line under `devices`) out. JetPack 6 no longer has
          several /dev/nvhost devices; `--runtime nvidia` passes the GPU by itself.
      - when: [empty-library]
        summary: The image has only an empty stand-in for {{ library }}; NVIDIA's runtime did not mount the host's copy.
        by_hand: >-
          Start it with `docker run --runtime nvidia`. In Compose, write `runtime: nvidia`, and if that version ignores it
          (2.29.7 did), change the version or use `docker run`. For builds, set `"default-runtime": "nvidia"` in
          /etc/docker/daemon.json, restart Docker and use DOCKER_BUILDKIT=0. If it stays, the host lacks the file: install
          `nvidia-jetpack` there (and `nvidia-l4t-dla-compiler` on JetPack 6, the `nvidia-container-csv-*` packages on 4).
      - when: [plugin]
        summary: Docker's compose or buildx plugin is not installed.
        by_hand: >-
          With Ubuntu's docker.io, run `sudo apt install docker-compose-v2 docker-buildx`; with docker-ce,
          `docker-compose-plugin` and `docker-buildx-plugin`.
      - when: [cgroups]
        summary: This Ubuntu uses version 2 of cgroups, for which JetPack 4's kernel is too old.
        by_hand: Add `systemd.unified_cgroup_hierarchy=0` to the APPEND line of /boot/extlinux/extlinux.conf, and reboot.
      - when: [daemon-json]
        summary: Docker cannot start, because /etc/docker/daemon.json is not valid.
        by_hand: >-
          Mend the file; `python3 -m json.tool /etc/docker/daemon.json` shows a syntax error, usually a comma. A
          `"default-runtime": "nvidia"` also needs `sudo nvidia-ctk runtime configure --runtime=docker`. Then restart Docker.
      - when: [clone3]
        summary: An upgrade brought a Docker that is too new for JetPack 4's NVIDIA runtime.
        by_hand: >-
          Go back to `docker.io` 20.10.2 and `containerd` 1.5.2 and `apt-mark hold` both, or upgrade to JetPack 4.6.1 or later, or
          to nvidia-docker2 2.8 with nvidia-container-toolkit 1.7. Then restart Docker.
      - when: [cdi]
        summary: The container asks for CDI devices, and no specification of them exists.
        by_hand: >-
          Run `sudo nvidia-ctk cdi generate --mode=csv --output=/etc/cdi/nvidia.yaml`, and check with `nvidia-ctk cdi list`. For
          nvidia.com/pva, first install `pva-allow-2`, or take that device out of NVIDIA_VISIBLE_DEVICES.
      - when: [gpus-flag]
        summary: A Jetson gives containers its GPU through `--runtime nvidia`, not through `--gpus`.
        by_hand: >-
          Write `--runtime nvidia` in place of `--gpus all` (in Compose, `runtime: nvidia` in place of the device reservation). If
          Docker does not know that runtime, install `nvidia-container`, run `sudo nvidia-ctk runtime configure --runtime=docker`
          and restart Docker.
      - when: [symlink-hook]
        summary: This version of NVIDIA's container toolkit fails to link the graphics files of a Jetson, as 1.17.1 does.
        by_hand: >-
          Upgrade `nvidia-container-toolkit` and its libraries, or go back to the version of your JetPack. Until then, start the
          container with `-e NVIDIA_DRIVER_CAPABILITIES=compute,utility`.
      - when: [other-cpu]
        summary: The image is for another CPU, usually x86; a Jetson needs an arm64 image.
        by_hand: >-
          Use an L4T image for the host's release, such as nvcr.io/nvidia/l4t-jetpack, or build yours with
          `--platform linux/arm64`. To run it on a PC, install qemu-user-static there.
      - when: [other-release|file-exists]
        summary: The image was made for another L4T release than the host's, whose driver files do not fit into it.
        jsetup: "`jsetup facts` on the host shows its L4T release."
        by_hand: >-
          use an image whose tag has the host's L4T release: r32 for JetPack 4, r35 for 5, r36 for 6; or flash the JetPack that
          the image is for. Desktop and server images do not fit; on JetPack 4 neither does one that has its own CUDA, cuDNN or
          driver files. Outside a container, bring all `nvidia-l4t-*` packages to one version.
      - when: [driver-library]
        summary: The GPU driver's libraries or devices are missing, as in a container that runs or builds without NVIDIA's runtime.
        jsetup: "Run `jsetup doctor` on the host; the step `docker: true` installs the runtime."
        by_hand: >-
          use `--runtime nvidia` and an image for the host's L4T. For `docker build`, set `"default-runtime": "nvidia"` in
          /etc/docker/daemon.json, restart Docker, and build with DOCKER_BUILDKIT=0. If the host itself lacks the library,
          reinstall {{ package }} there. On JetPack 4 the host also needs its `nvidia-container-csv-*` packages.
      - when: [no-docker]
        summary: Docker is not installed or not running; a JetPack 6 that was flashed from a PC comes without it.
        jsetup: "Add the step `docker: true` to the recipe."
        by_hand: >-
          install those, run `sudo nvidia-ctk runtime configure --runtime=docker` and `sudo systemctl enable --now docker`. If it
          does not start, give `sudo journalctl -u docker` to `jsetup explain`.
      - when: [hook]
        summary: >-
          NVIDIA's runtime failed while it mounted the host's driver; the host's JetPack or container toolkit does not fit the
          image.
        jsetup: "`jsetup facts` shows the host's L4T release."
        by_hand: >-
          compare the image's JetPack with /etc/nv_tegra_release, and upgrade the host's JetPack (always, from the previews on
          L4T 34) or take the image for its release. If they match, install JetPack's own version of `nvidia-container-toolkit`
          (an upgrade to 1.17.0 broke it) and restart Docker, and use `--runtime nvidia` without `--gpus`.
      - when: [desktop-toolkit]
        summary: >-
          NVIDIA's container library looks for a desktop driver; it is not JetPack's build, or it was called through `--gpus`.
        by_hand: >-
          Use `--runtime nvidia` without `--gpus`. If it stays, remove the nvidia.github.io source, install JetPack's versions
          of `nvidia-container-toolkit` and `libnvidia-container-tools` (`apt-cache madison` lists them), and restart Docker.
          Use apt's Docker, not the snap.
      - summary: The container could not start with the GPU; NVIDIA's runtime is missing or does not fit the image.
        jsetup: "Add the step `docker: true` to the recipe; `jsetup facts` shows the L4T that the image must match."
        by_hand: >-
          run `sudo apt install nvidia-container` (or `nvidia-container-toolkit`) and `sudo nvidia-ctk runtime configure
          --runtime=docker` (JetPack 4 has `nvidia-docker2` for that), and restart Docker. Use `--runtime nvidia` rather than
          `--gpus`, and an L4T image for the host's release rather than nvidia/cuda.
    signatures:
      - phrases: |
          {unknown or invalid runtime name|Unknown runtime specified}: nvidia
          nvidia-container-cli: {initialization|mount|device|detection|ldcache|container|requirement} error
          nvidia-container-{runtime|toolkit|runtime-hook}: {executable file not found|no such file|did not terminate}
          no runtime for "nvidia" is configured
          {failed to construct OCI spec modifier|could not apply required modification to OCI specification}
        except: "nvidia-container-cli: requirement error: unsatisfied condition: cuda"
        source: https://github.com/dusty-nv/jetson-containers/issues/1460
        confidence: reported
        example: "docker: Error response from daemon: unknown or invalid runtime name: nvidia."
      - name: gpus-flag
        phrases: |
          could not select device driver*with capabilities
          invoking the NVIDIA Container Runtime Hook directly
        source: https://github.com/dusty-nv/jetson-containers/issues/1068
        confidence: reported
        example: 'docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].'
      - name: cdi
        phrases: "{unresolvable CDI devices|failed to inject CDI devices|failed to discover GPU vendor from CDI}"
        source: https://github.com/NVIDIA-ISAAC-ROS/isaac_ros_common/issues/163
        confidence: reported
        example: "Error: setting up CDI devices: unresolvable CDI devices nvidia.com/gpu=all"
      - name: clone3
        phrases: error adding seccomp filter rule for syscall clone3
        source: https://github.com/dusty-nv/jetson-inference/issues/1283
        confidence: reported
        example: "OCI runtime create failed: error adding seccomp filter rule for syscall clone3: permission denied"
      - name: file-exists
        phrases: "mount error: file creation failed**file exists"
        source: https://github.com/NVIDIA/nvidia-container-toolkit/issues/274
        confidence: reported
        example: "nvidia-container-cli: mount error: file creation failed: /merged/usr/lib/libcudnn.so.8: file exists: unknown."
      - name: symlink-hook
        phrases: "failed to create symlink: failed to remove existing file"
        source: https://github.com/NVIDIA/nvidia-container-toolkit/issues/795
        confidence: reported
        example: "failed to create symlink: failed to remove existing file: remove nvidia_icd.json: device or resource busy"
      - name: daemon-json
        phrases: |
          unable to configure the Docker daemon with file
          specified default runtime 'nvidia' does not exist
        source: recalled wording of dockerd
        confidence: unconfirmed
        example: "unable to configure the Docker daemon with file /etc/docker/daemon.json: invalid character"
      - name: other-release
        phrases: |
          version `GLIBC{|XX}_#' not found (required by /usr/lib/aarch64-linux-gnu/{tegra|nvidia|libnv|libcuda}
        source: https://github.com/dusty-nv/jetson-containers/issues/699
        confidence: reported
        example: "libc.so.6: version `GLIBC_2.34' not found (required by /usr/lib/aarch64-linux-gnu/nvidia/libnvos.so)"
      - name: other-cpu
        phrases: |
          exec {user process caused|/bin/sh|/bin/bash|/usr/bin/bash|/opt/nvidia/nvidia_entrypoint.sh}: exec format error
          no matching manifest for linux/arm64
          image's platform (linux/amd64) does not match the detected host platform (linux/arm64**{Error response|exec format error}
        source: https://github.com/NVIDIA/TensorRT/issues/1479
        confidence: reported
        example: "no matching manifest for linux/arm64/v8 in the manifest list entries"
      - name: driver-library
        phrases: |
          {libnvrm|libnvos|libnvdla_runtime|libnvmedia|libnvbuf|libnvscibuf|libnvargus|libnvcudla}*<cannot open>
          {libnvmedia|libnvrm|libnvos}*.so, needed by
          NvRmMemInitNvmap failed {with|} No such file
        except: |
          Failed to load plugin**cannot open shared object
          libnvbuf_utils.so#: cannot open shared object
        source: https://github.com/dusty-nv/jetson-inference/issues/1061
        confidence: reported
        example: "./detect: error while loading shared libraries: libnvrm_gpu.so: cannot open shared object file"
      # Before JetPack 6 the DLA compiler is part of every board, so only a container can lack it.
      - name: driver-library
        when: [jp4|jp5]
        phrases: |
          libnvdla_compiler.so: <cannot open>
          libnvdla_compiler.so{, needed by| => not found}
          undefined reference to `nvdla::
        source: https://github.com/OE4T/meta-tegra/issues/1281
        confidence: reported
        example: |
          File "/usr/lib/python3.6/dist-packages/tensorrt/__init__.py", line 66, in <module>
          ImportError: libnvdla_compiler.so: cannot open shared object file: No such file or directory
      - name: driver-library
        strength: guess
        phrases: "libcuda.so#: <cannot open>"
        except: Could not load dynamic library*dlerror*cannot open shared object
        source: recalled wording of the dynamic loader
        confidence: unconfirmed
        example: "ImportError: libcuda.so.1: cannot open shared object file: No such file or directory"
      - name: hook
        strength: guess
        phrases: OCI runtime create failed**{error running hook|running prestart hook|error running createContainer hook}
        source: https://github.com/dusty-nv/jetson-containers/issues/710
        confidence: reported
        example: "OCI runtime create failed: runc create failed: error during container init: error running hook #1: exit status 1"
      - name: no-docker
        strength: symptom
        phrases: |
          ~docker: {command not found|not found|未找到命令}
          {Cannot connect to the Docker daemon|Unit docker.service not found|Command 'docker' not found}
        source: recalled wording of the shells and of Docker
        confidence: unconfirmed
        example: "sudo: docker: command not found"
      - name: driver-library
        strength: warning
        cleared_by: [ran-on]
        phrases: The NVIDIA Driver was not detected
        source: recalled wording of NVIDIA's images, which start all the same
        confidence: unconfirmed
        example: "WARNING: The NVIDIA Driver was not detected.  GPU functionality will not be available."
      - name: driver-library
        when: [container]
        phrases: Found no NVIDIA driver on your system
        source: recalled wording of torch
        confidence: unconfirmed
        example: |
          $ docker run -it trainer python3 train.py
          RuntimeError: Found no NVIDIA driver on your system.
      - name: cgroups
        phrases: "bpf_prog_query(BPF_CGROUP_DEVICE) failed"
        source: https://github.com/hardkernel/linux/issues/433
        confidence: reported
        example: "error setting cgroup config: bpf_prog_query(BPF_CGROUP_DEVICE) failed: function not implemented"
      - name: plugin
        strength: guess
        phrases: |
          docker: '{compose|buildx}' is not a docker command
          unknown command: docker {compose|buildx}
          BuildKit is enabled but the buildx component is missing
        source: recalled wording
        confidence: unconfirmed
        example: "docker: 'compose' is not a docker command."
      - name: empty-library
        phrases: |
          {libnv|libcu}*.so#: file too short
        except: |
          Failed to load plugin**file too short
        source: https://github.com/docker/compose/issues/12203
        confidence: reported
        example: "ImportError: /usr/lib/aarch64-linux-gnu/libnvinfer.so.8: file too short"
      - name: other-release
        phrases: |
          {libnvcudla|libnvdla|libnvrm|libnvos|libnvmedia|libnvbuf|libnvsci|libcuda.so}*: undefined symbol
          undefined symbol: {_ZN5nvdla|NvRm|NvOs|NvMedia|NvSci}
        except: |
          Failed to load plugin**undefined symbol
        source: https://github.com/dusty-nv/jetson-containers/issues/472
        confidence: reported
        example: "ImportError: /usr/lib/libnvcudla.so: undefined symbol: _ZN5nvdla8IRuntime"
      - name: other-cpu
        phrases: |
          ^exec /*: exec format error
        source: recalled wording
        confidence: unconfirmed
        example: "exec /usr/local/bin/start.sh: exec format error"
      - name: device
        phrases: |
          error gathering device information while adding custom device
        source: recalled wording
        confidence: unconfirmed
        example: "error gathering device information while adding custom device \"/dev/video1\": no such file or directory"
      - name: old-client
        phrases: |
          Not supported URL scheme http+docker
          KeyError: 'ContainerConfig'
          client version #is too old. Minimum supported API
        source: recalled wording
        confidence: unconfirmed
        example: "docker.errors.DockerException: Not supported URL scheme http+docker"
      - name: desktop-toolkit
        phrases: |
          nvidia-container-cli: initialization error: {driver error|load library failed|nvml error}
        source: recalled wording
        confidence: unconfirmed
        example: "nvidia-container-cli: initialization error: driver error: failed to process request"
      - name: default-runtime
        phrases: |
          default {docker|container|} runtime {is not|isn't|must be|should be} {set to|} nvidia
          nvidia is not {set as|} the default {docker|} runtime
        source: https://github.com/NVIDIA-ISAAC-ROS/isaac_ros_common/pull/64
        confidence: reported
        example: |
          error: the default Docker runtime is not nvidia

  - id: docker-iptables
    advice:
      - when: [raw-table]
        summary: Docker 28 needs the iptables `raw` table and ipset modules, which the kernels of JetPack 6.2 and older lack.
        jsetup: "The step `docker: true` has Docker 28.0.2 and later do without them, which weakens the isolation of ports."
        by_hand: >-
          go back to Docker 27.5.1 (`docker-ce` and `docker-ce-cli` 5:27.5.1) and `apt-mark hold` both, or move to JetPack 6.2.1.
          `--network host` avoids it for one run or build. From 28.0.2, `DOCKER_INSECURE_NO_IPTABLES_RAW=1` in the service's
          environment does too, but weakens the isolation of ports.
      - when: [daemon-failed]
        summary: Docker's daemon does not start. This log does not say why; on a Jetson the usual reason is iptables.
        by_hand: >-
          Run `sudo update-alternatives --set iptables /usr/sbin/iptables-legacy`, the same for ip6tables, and restart Docker. If
          it is Docker 28.0.0, go back to 27.5.1. If you edited /etc/docker/daemon.json, check its syntax.
          `sudo journalctl -u docker | jsetup explain` shows the daemon's own reason.
      - summary: Docker cannot set up its network, because the Tegra kernel lacks what this iptables needs.
        jsetup: "Add the step `docker: true` to the recipe."
        by_hand: >-
          Run `sudo update-alternatives --set iptables /usr/sbin/iptables-legacy`, the same for ip6tables, and restart Docker. If
          it is legacy already, go back to Docker 27.5.1; a kernel of your own needs Docker's netfilter modules.
    signatures:
      - name: raw-table
        phrases: |
          can't initialize iptables table `raw
          Unable to enable DIRECT ACCESS FILTERING
          {creating ipset|Can't open socket to ipset|failed to setup IP tables, cannot acquire Interface address}
          iptables*--match-set docker-ext-bridges
        source: https://github.com/moby/moby/issues/49557
        confidence: reported
        example: "iptables v1.8.7 (legacy): can't initialize iptables table `raw': Table does not exist"
      - phrases: |
          Error initializing network controller**{iptables|ip6tables|NAT chain|DOCKER-ISOLATION}
          (nf_tables): {RULE_APPEND failed|RULE_INSERT failed|CHAIN_ADD failed|Could not fetch rule set|Couldn't load match}
          Failed to initialize nft: Protocol not supported
        source: https://github.com/dusty-nv/jetson-containers/issues/400
        confidence: reported
        example: "failed to start daemon: Error initializing network controller: unable to add return rule in DOCKER-ISOLATION-STAGE-1 chain"
      - name: daemon-failed
        strength: guess
        phrases: "{Failed to start Docker Application Container Engine|Job for docker.service failed}"
        source: https://github.com/dusty-nv/NanoLLM/issues/3
        confidence: reported
        example: "Job for docker.service failed because the control process exited with error code."

  - id: docker-permission
    advice:
      - summary: This user may not use Docker's socket.
        jsetup: "Add the step `docker: {users: [USER]}` to the recipe. The group is as powerful as root."
        by_hand: run `sudo usermod -aG docker $USER` and log in again, or run the command with sudo.
    signatures:
      - phrases: |
          permission denied while trying to connect to the Docker {daemon|API}
          docker.sock: connect: permission denied
          Error while fetching server API version*PermissionError
        source: recalled wording of Docker
        confidence: unconfirmed
        example: "permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock"

  - id: container-image-missing
    advice:
      - when: [login]
        summary: NVIDIA's registry refuses the login; a saved key has expired, or the image is private or misnamed.
        by_hand: >-
          For a public image, run `docker logout nvcr.io` and check its name and tag. Otherwise run `docker login nvcr.io` as
          `$oauthtoken` with a new NGC key. sudo has a login of its own.
      - summary: The registry has no image of that name and tag. Not every L4T release got images of its own.
        jsetup: "`jsetup facts` shows the board's L4T release."
        by_hand: >-
          take the nearest earlier tag of the same series, such as r32.7.1 on 32.7.x, r35.4.1 on 35.5 and 35.6, or r36.4.0 on
          36.4.x (jetson-inference stops at r36.3.0; give it to `docker/run.sh --container`), or build the image on the board.
          NVIDIA's l4t-pytorch and l4t-ml stop at JetPack 5 and 6.0; use `dustynv/l4t-pytorch`, or NGC's `pytorch` with an
          `-igpu` tag. Check the name's spelling too; many images have no `latest`.
    signatures:
      - phrases: |
          manifest for*not found: manifest unknown
          pull access denied for*repository does not exist
          failed to resolve {reference|source metadata for}**: not found$
          {nvcr.io/|dustynv/}*: not found$
        source: https://github.com/dusty-nv/jetson-containers/issues/177
        confidence: reported
        example: "Error response from daemon: manifest for nvcr.io/nvidia/l4t-base:r35.6.0 not found: manifest unknown"
      - name: login
        strength: guess
        phrases: |
          nvcr.io**{unauthorized: authentication required|401 Unauthorized}
        source: recalled wording
        confidence: unconfirmed
        example: "Error response from daemon: Head \"https://nvcr.io/v2/team/image/manifests/1\": unauthorized: authentication required"
      - strength: guess
        phrases: |
          cannot {find compatible|build} jetson-inference docker container for L4T
          Error: couldn't find a compatible container
        source: https://github.com/dusty-nv/jetson-inference/issues/1426
        confidence: reported
        example: "cannot find compatible jetson-inference docker container for L4T R32.7.4"
