# Alert rules for daemons that are scraped under the job name "dlemc", and a collector under any other.
# docs/operations.md says what to do about each.
# With several deployments in one Prometheus, add the label that tells them apart to each aggregation.
groups:
  - name: dlemc
    rules:
      - alert: DlemcDown
        expr: absent(up{job="dlemc"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No daemon answers, so no alerts are being sent.

      - alert: DlemcRestarting
        expr: changes(process_start_time_seconds{job="dlemc"}[15m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has restarted {{ $value }} times in 15 minutes."

      - alert: DlemcNotReady
        expr: dlemc_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.component }}."

      - alert: DlemcFallingBehind
        expr: sum(max by (partition) (dlemc_consumer_lag)) > 500
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages are waiting to be read."

      - alert: DlemcAlertsLate
        expr: max by (receiver) (dlemc_oldest_unsent_alert_age_seconds) > 60
        labels: { severity: critical }
        annotations:
          summary: "An alert for {{ $labels.receiver }} has been waiting for {{ $value | humanizeDuration }}."

      - alert: DlemcAlertParked
        expr: max by (receiver) (dlemc_alerts_parked) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} alerts were refused for good by {{ $labels.receiver }}."

      # A loss is found as the daemon starts, often before the first scrape, so `increase` would miss it.
      - alert: DlemcOffsetsLost
        expr: dlemc_offsets_lost_total > 0 unless dlemc_offsets_lost_total == dlemc_offsets_lost_total offset 1h
        labels: { severity: critical }
        annotations:
          summary: Kafka deleted messages before they were read.

      # The same: a reason's counter first appears at 1.
      - alert: DlemcDeadLetters
        expr: dlemc_dead_letters_total > 0 unless dlemc_dead_letters_total == dlemc_dead_letters_total offset 1h
        labels: { severity: warning }
        annotations:
          summary: "Messages were set aside in the last hour: {{ $labels.reason }}."

      # From 10:00 to 22:00 in Beijing, Monday to Friday. Silence it on the exchanges' holidays.
      - alert: DlemcFeedSilent
        expr: |
          time() - max by (source) (dlemc_last_announcement_timestamp_seconds) > 4 * 3600
          and on () (hour() >= 2 < 14 and day_of_week() >= 1 <= 5)
        labels: { severity: warning }
        annotations:
          summary: "Nothing new has come from {{ $labels.source }} for {{ $value | humanizeDuration }}."

      # From 12:00 to 22:00 in Beijing, by the collector's own calendar. A night and a morning may be quiet.
      - alert: DlemcCollectorSilent
        expr: |
          time() - dlemc_collector_last_new_timestamp_seconds > 5 * 3600
          and on (job, instance) dlemc_collector_trading_day == 1
          and on () hour() >= 4 < 14
        labels: { severity: critical }
        annotations:
          summary: "The collector has found nothing new for {{ $value | humanizeDuration }}."

      - alert: DlemcCollectorDown
        expr: up == 0 and on (job, instance) last_over_time(dlemc_collector_trading_day[30d])
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The collector at {{ $labels.instance }} does not answer."

      - alert: DlemcCollectorGaveUp
        expr: dlemc_collector_given_up_total > 0 unless dlemc_collector_given_up_total == dlemc_collector_given_up_total offset 1h
        labels: { severity: warning }
        annotations:
          summary: A record, a PDF or a file could not be collected in the last hour.
