# Names each board after its target, and has it join a Wi-Fi network at every boot, with nobody logged in.
# Put the network's key in the variable WIFI_PSK. Apply this over a cable, in case the key is wrong.
version: 2
vars:
  ssid: lab
secrets:
  wifi_psk: {env: WIFI_PSK}
targets:
  - {name: orin-01, ssh: nvidia@192.0.2.11}
  - {name: orin-02, ssh: nvidia@192.0.2.12}
steps:
  - hostname: "{{ target.name }}"
  # NetworkManager ignores a file that others can read, and takes a backslash for an escape.
  - file:
      path: /etc/NetworkManager/system-connections/lab-wifi.nmconnection
      mode: "0600"
      content: |
        [connection]
        id=lab-wifi
        type=wifi

        [wifi]
        ssid={{ ssid }}

        [wifi-security]
        key-mgmt=wpa-psk
        psk={{ secrets.wifi_psk | replace(from="\\", to="\\\\") | replace(from=" ", to="\\s") }}
  # A reload takes the file up, and leaves the connections that are in use alone.
  - name: load the Wi-Fi connection
    run:
      command: nmcli connection reload
      unless: '[ "$(nmcli -s -e no -g 802-11-wireless.ssid,802-11-wireless-security.psk connection show lab-wifi)" = "$WANTED" ]'
      env: {WANTED: "{{ ssid }}\n{{ secrets.wifi_psk }}"}
