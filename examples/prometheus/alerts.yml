# Alerts on the metrics of ibexporter, for a scrape job named "infiniband".
groups:
  - name: infiniband
    rules:
      - alert: InfiniBandExporterDown
        expr: up{job="infiniband"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      # The second half catches a sweep that hangs, and a textfile that is no longer written.
      - alert: InfiniBandMetricsStale
        expr: >
          infiniband_exporter_stale == 1
          or time() - infiniband_exporter_last_sweep_timestamp_seconds > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no fresh counters from its fabric"

      # The faults. A failed scrape would end them all, and so restart each `for` below.
      - record: infiniband:fault:held
        expr: >
          infiniband_fault
          or last_over_time(infiniband_fault[2m]) and on (job, instance) up == 0

      # The text falls back on the labels while a scrape fails.
      # Six minutes outlast a host's start, a single burst of errors and --discovery-interval.
      - alert: InfiniBandFault
        expr: infiniband:fault:held{id!~"cable:.*"}
        for: 6m
        annotations:
          summary: >-
            {{ with printf "infiniband_fault_info{instance=%q,id=%q}" $labels.instance $labels.id | query -}}
            {{ . | first | label "text" }}
            {{- else -}}
            {{ $labels.check }}
            {{- with $labels.node }} at {{ . }}{{ end }}
            {{- with $labels.port }} port {{ . }}{{ end }}
            {{- end }}

      # Labels are an alert's identity, so a cable's has none that follows its symptoms.
      - alert: InfiniBandFault
        expr: group without (check, severity) (infiniband:fault:held{id=~"cable:.*"})
        for: 6m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ with printf "infiniband_fault_info{instance=%q,id=%q}" $labels.instance $labels.id | query -}}
            {{ . | first | label "text" }}
            {{- else -}}
            a bad cable
            {{- with $labels.node }} at {{ . }}{{ end }}
            {{- with $labels.port }} port {{ . }}{{ end }}
            {{- end }}

      # One page for a subnet, however many cables cause it.
      - alert: InfiniBandCablesCritical
        expr: >
          count without (id, check, node, node_guid, port, peer, peer_guid, peer_port)
          (infiniband:fault:held{id=~"cable:.*",severity="critical"})
        for: 6m
        annotations:
          summary: "{{ $labels.instance }} sees cables that are dead or lose traffic: {{ $value }}"

      # With --phy, no bad cable is found if no device gives its registers.
      - alert: InfiniBandPhyUnread
        expr: >
          infiniband_exporter_phy_sweeps_total
          unless time() - infiniband_exporter_last_phy_sweep_timestamp_seconds < 3600
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot read bit error rates"

      # Ports that were never in use stay quiet.
      - alert: InfiniBandHostPortDown
        expr: >
          node_infiniband_state_id != 4
          and max_over_time(node_infiniband_state_id[1d]) >= 4
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} of {{ $labels.instance }} is no longer active"

      # Its series end with it, so the rule above is blind to this. Virtual functions come and go.
      - alert: InfiniBandAdapterVanished
        expr: >
          max without (port) (max_over_time(node_infiniband_state_id[1d])) >= 4
          unless on (job, instance, device) node_infiniband_state_id
          unless on (job, instance, device)
          max_over_time(node_infiniband_function_info{function="virtual"}[1d])
          and on (job, instance) up == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} was active, and is gone or cannot be read"
