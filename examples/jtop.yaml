# jtop, the Jetson's system monitor, with its service. Log in again afterwards, and run `jtop`.
# It goes in a venv, because its installer changes the system by itself when it is outside one, and
# `jsetup revert` could not undo that.
version: 2
steps:
  - pip: {packages: [jetson-stats], venv: /opt/jtop/venv}
  - link: {path: /usr/local/bin/jtop, to: /opt/jtop/venv/bin/jtop}
  # The service gives its socket to this group.
  - group: {name: jtop, members: ["{{ facts.user }}"]}
  - file:
      path: /etc/systemd/system/jtop.service
      content: |
        [Unit]
        Description=Readings of the board for jtop

        [Service]
        Environment=JTOP_SERVICE=True
        ExecStart=/opt/jtop/venv/bin/jtop --force
        Restart=on-failure
        RestartSec=10

        [Install]
        WantedBy=multi-user.target
  - service: {name: jtop, enabled: true, running: true}
