# For `promtool test rules`: each alert with a fault, and with a look-alike that it leaves alone.
rule_files:
  - ../../prometheus/alerts.yml
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="infiniband",instance="dead"}', values: 0x20 }
      - { series: 'up{job="infiniband",instance="restarted"}', values: 1x17 0 0 0 }
      - { series: 'infiniband_exporter_stale{instance="cut"}', values: 1x20 }
      - { series: 'infiniband_exporter_last_sweep_timestamp_seconds{instance="cut"}', values: 0x20 }
      - { series: 'infiniband_exporter_stale{instance="hung"}', values: 0x20 }
      - { series: 'infiniband_exporter_last_sweep_timestamp_seconds{instance="hung"}', values: 0x20 }
      - { series: 'infiniband_exporter_stale{instance="fine"}', values: 0x20 }
      - { series: 'infiniband_exporter_last_sweep_timestamp_seconds{instance="fine"}', values: 0+60x20 }
      - { series: 'node_infiniband_state_id{instance="gpu",device="mlx5_0",port="1"}', values: 4x10 1x9 }
      - { series: 'node_infiniband_state_id{instance="gpu",device="mlx5_1",port="1"}', values: 1x20 }
    alert_rule_test:
      - alertname: InfiniBandExporterDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: infiniband, instance: dead }
            exp_annotations: { summary: dead cannot be scraped }
      - alertname: InfiniBandMetricsStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: cut }
            exp_annotations: { summary: cut has no fresh counters from its fabric }
          - exp_labels: { severity: warning, instance: hung }
            exp_annotations: { summary: hung has no fresh counters from its fabric }
      - alertname: InfiniBandHostPortDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: gpu, device: mlx5_0, port: "1" }
            exp_annotations: { summary: mlx5_0 port 1 of gpu is no longer active }
  - interval: 1m
    input_series:
      - { series: 'up{job="infiniband",instance="gpu"}', values: 1x20 }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="lost",port="1"}', values: 4x10 stale }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="lost",port="2"}', values: 4x10 stale }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="sound",port="1"}', values: 4x20 }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="down",port="1"}', values: 4x10 1x9 }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="spare",port="1"}', values: 1x10 stale }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="reloading",port="1"}', values: 4x17 stale }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="gpu",device="vf",port="1"}', values: 4x10 stale }
      - { series: 'node_infiniband_function_info{job="infiniband",instance="gpu",device="vf",function="virtual"}', values: 1x10 stale }
      - { series: 'up{job="infiniband",instance="off"}', values: 1x10 0x9 }
      - { series: 'node_infiniband_state_id{job="infiniband",instance="off",device="sound",port="1"}', values: 4x10 stale }
    alert_rule_test:
      - alertname: InfiniBandAdapterVanished
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, job: infiniband, instance: gpu, device: lost }
            exp_annotations: { summary: "lost of gpu was active, and is gone or cannot be read" }
  - interval: 1m
    input_series:
      # One scrape fails, two minutes before the end.
      - { series: 'up{instance="a"}', values: 1x17 0 1 1 }
      - { series: 'infiniband_fault{instance="a",check="no-master-sm",severity="critical"}', values: 1x17 stale 1 1 }
      - { series: 'infiniband_fault{instance="a",check="no-answer",severity="warning"}', values: _x16 1x4 }
      - { series: 'infiniband_fault{instance="a",check="no-lid",severity="warning"}', values: 1x19 stale }
      # A cable whose symptom has just changed, and one that is dead.
      - { series: 'infiniband_fault{instance="a",check="counter-threshold",severity="warning",id="cable:0x1/3",node="leaf",port="3",peer="gpu"}', values: 1x18 stale }
      - { series: 'infiniband_fault{instance="a",check="counter-growing",severity="critical",id="cable:0x1/3",node="leaf",port="3",peer="gpu"}', values: _x19 1 1 }
      - { series: 'infiniband_fault{instance="b",check="missing-cable",severity="critical",id="cable:0x1/3",node="leaf",port="3",peer="spine"}', values: 1x20 }
      - { series: 'infiniband_fault_info{instance="a",id="cable:0x1/3",text="counter-growing at leaf port 3"}', values: _x19 1 1 }
      - { series: 'infiniband_fault{instance="b",check="firmware-mismatch",severity="warning",id="firmware-mismatch:x"}', values: 1x20 }
      - { series: 'infiniband_fault_info{instance="b",id="firmware-mismatch:x",text="firmware-mismatch at leaf"}', values: 1x20 }
    alert_rule_test:
      - alertname: InfiniBandFault
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, check: no-master-sm }
            exp_annotations: { summary: no-master-sm }
          - exp_labels: { severity: warning, instance: a, id: "cable:0x1/3", node: leaf, port: "3", peer: gpu }
            exp_annotations: { summary: "counter-growing at leaf port 3" }
          - exp_labels: { severity: warning, instance: b, id: "cable:0x1/3", node: leaf, port: "3", peer: spine }
            exp_annotations: { summary: "a bad cable at leaf port 3" }
          - exp_labels: { severity: warning, instance: b, id: "firmware-mismatch:x", check: firmware-mismatch }
            exp_annotations: { summary: "firmware-mismatch at leaf" }
      - alertname: InfiniBandCablesCritical
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, instance: b }
            exp_annotations: { summary: "b sees cables that are dead or lose traffic: 1" }
  - interval: 4m
    input_series:
      - { series: 'infiniband_exporter_phy_sweeps_total{instance="never"}', values: 1+1x30 }
      - { series: 'infiniband_exporter_phy_sweeps_total{instance="once"}', values: 1+1x30 }
      - { series: 'infiniband_exporter_last_phy_sweep_timestamp_seconds{instance="once"}', values: 0x30 }
      - { series: 'infiniband_exporter_phy_sweeps_total{instance="fine"}', values: 1+1x30 }
      - { series: 'infiniband_exporter_last_phy_sweep_timestamp_seconds{instance="fine"}', values: 0+240x30 }
    alert_rule_test:
      - alertname: InfiniBandPhyUnread
        eval_time: 2h
        exp_alerts:
          - exp_labels: { severity: warning, instance: never }
            exp_annotations: { summary: never cannot read bit error rates }
          - exp_labels: { severity: warning, instance: once }
            exp_annotations: { summary: once cannot read bit error rates }
