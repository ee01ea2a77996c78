# SPDX-License-Identifier: GPL-2.0-or-later
# Prometheus alert rules for the output of `berth stats --prometheus`. See stats.md.
groups:
  - name: berth
    rules:
      # A backup controller reports 0 unless it is in charge, so one host with 1 is enough.
      - alert: BerthNotLoaded
        expr: max by (cluster) (berth_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No slurmctld of {{ $labels.cluster }} has Berth loaded. Run berth doctor.
      - alert: BerthFiguresStale
        expr: time() - berth_read_time_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: berth stats has not written the figures of {{ $labels.cluster }} for ten minutes.
      - alert: BerthFailedCheck
        expr: increase(berth_failed_checks_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: A decision on {{ $labels.cluster }} failed its check. See slurmctld's log.
      - alert: BerthShortOfMemory
        expr: increase(berth_memory_failures_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Berth ran short of memory on {{ $labels.cluster }}, so jobs may wait.
      - alert: BerthRefusesRequests
        expr: increase(berth_refused_total[1h]) > 0
        labels: {severity: info}
        annotations:
          summary: Berth cannot serve a request ({{ $labels.request }}) on {{ $labels.cluster }}.
      - alert: BerthSlow
        expr: sum without (question) (rate(berth_decision_seconds_sum[5m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Berth takes over a quarter of the controller's time on {{ $labels.cluster }}.
      - alert: BerthShadowOff
        expr: berth_shadow_off == 1
        labels: {severity: warning}
        annotations:
          summary: Berth's half of the shadow plugin is off on {{ $labels.cluster }}. Stock goes on.
      - alert: BerthNotSafeToSwitch
        expr: berth_shadow_verdict{verdict="not safe"} == 1
        labels: {severity: info}
        annotations:
          summary: Do not switch {{ $labels.cluster }} to Berth yet. Run berth stats.
