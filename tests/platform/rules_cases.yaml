# Cases for `promtool test rules`. Time 0 is a Thursday, 08:00 in Beijing.
rule_files: [../../examples/prometheus/rules.yaml]
tests:
  - name: a healthy daemon raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="dlemc"}', values: 1+0x600 }
      - { series: 'process_start_time_seconds{job="dlemc"}', values: 5+0x600 }
      - { series: 'dlemc_ready{component="kafka"}', values: 0 1+0x599 }
      - { series: 'dlemc_consumer_lag{partition="0"}', values: 9000 3+0x599 }
      - { series: dlemc_oldest_unsent_alert_age_seconds, values: 1+0x600 }
      - { series: dlemc_alerts_parked, values: 0+0x600 }
      - { series: dlemc_offsets_lost_total, values: 0+0x600 }
      - { series: 'dlemc_last_announcement_timestamp_seconds{source="a"}', values: 0+60x600 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 3m, exp_samples: [] }
      - { expr: ALERTS, eval_time: 9h, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="dlemc"}', values: 0+0x600 }
      - { series: 'process_start_time_seconds{job="dlemc"}', values: 0+60x600 }
      - { series: 'dlemc_ready{component="kafka"}', values: 0+0x600 }
      - { series: 'dlemc_consumer_lag{partition="0"}', values: 300+0x600 }
      - { series: 'dlemc_consumer_lag{partition="1"}', values: 300+0x600 }
      - { series: dlemc_oldest_unsent_alert_age_seconds, values: 90+0x600 }
      - { series: dlemc_alerts_parked, values: 1+0x600 }
      - { series: dlemc_offsets_lost_total, values: 0+1x600 }
      - { series: 'dlemc_dead_letters_total{reason="not_json"}', values: 0+1x600 }
      - { series: 'dlemc_last_announcement_timestamp_seconds{source="a"}', values: 0+0x600 }
    promql_expr_test:
      - expr: 'count(count by (alertname) (ALERTS{alertstate="firing"}))'
        eval_time: 5h
        exp_samples: [{ value: 9 }]

  - name: a counter that is first seen above zero fires for an hour
    interval: 1m
    input_series:
      - { series: 'up{job="dlemc"}', values: 1+0x200 }
      - { series: dlemc_offsets_lost_total, values: _x70 25+0x130 }
      - { series: 'dlemc_dead_letters_total{reason="model_crash"}', values: _x70 1+0x130 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 75m, exp_samples: [{ value: 2 }] }
      - { expr: ALERTS, eval_time: 140m, exp_samples: [] }

  - name: a feed may be silent at night and at the weekend
    interval: 4m
    input_series:
      - { series: 'up{job="dlemc"}', values: 1+0x1000 }
      - { series: 'dlemc_last_announcement_timestamp_seconds{source="a"}', values: 0+0x1000 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 18h, exp_samples: [] }
      - { expr: count(ALERTS), eval_time: 29h, exp_samples: [{ value: 1 }] }
      - { expr: ALERTS, eval_time: 53h, exp_samples: [] }

  - name: a collector may find nothing at night and on a day without trading
    interval: 4m
    input_series:
      - { series: 'up{job="dlemc"}', values: 1+0x1000 }
      - { series: 'dlemc_collector_last_new_timestamp_seconds{source="cninfo"}', values: 0+0x1000 }
      - { series: 'dlemc_collector_trading_day{market="XSHG"}', values: 1+0x360 0+0x640 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertname="DlemcCollectorSilent"})', eval_time: 6h, exp_samples: [{ value: 1 }] }
      - { expr: ALERTS, eval_time: 18h, exp_samples: [] }
      - { expr: ALERTS, eval_time: 30h, exp_samples: [] }

  - name: a collector that gives up on something, and then stops
    interval: 1m
    input_series:
      - { series: 'up{job="dlemc"}', values: 1+0x200 }
      - { series: 'up{job="other"}', values: 0+0x200 }
      - { series: 'up{job="collector"}', values: 1+0x100 0+0x99 }
      - { series: 'dlemc_collector_trading_day{job="collector"}', values: 0+0x100 }
      - { series: dlemc_collector_given_up_total, values: 0+0x9 1+0x90 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertname="DlemcCollectorGaveUp"})', eval_time: 20m, exp_samples: [{ value: 1 }] }
      - { expr: ALERTS, eval_time: 90m, exp_samples: [] }
      - { expr: 'count(ALERTS{alertname="DlemcCollectorDown"})', eval_time: 150m, exp_samples: [{ value: 1 }] }
