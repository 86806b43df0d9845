# For `promtool test rules`, which scripts/check-deploy runs. One node is well, and the other ill in every way.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="impatience", instance="well"}', values: 1x5 0 1x20}
      - {series: 'impatience_store_up{instance="well"}', values: 1x30}
      - {series: 'impatience_store_fullness_ratio{job="well"}', values: 0.79x30}
      - {series: 'impatience_store_masters_without_spare{job="well"}', values: 0x18 1 0}
      - {series: 'impatience_archive_up{instance="well"}', values: 1x17 0 0 0}
      - {series: 'impatience_archive_behind_seconds{instance="well"}', values: 2x30}
      - {series: 'impatience_rooms_dealing{instance="well"}', values: 1x14 0 1x10}
      - {series: 'impatience_answer_seconds_bucket{instance="well", le="0.25"}', values: 0+995x30}
      - {series: 'impatience_answer_seconds_bucket{instance="well", le="0.5"}', values: 0+1000x30}
      - {series: 'impatience_answer_seconds_bucket{instance="well", le="+Inf"}', values: 0+1000x30}
      - {series: 'impatience_answer_seconds_count{instance="well"}', values: 0+1000x30}

      - {series: 'up{job="impatience", instance="ill"}', values: 0x30}
      - {series: 'impatience_store_up{instance="ill"}', values: 0x30}
      - {series: 'impatience_store_fullness_ratio{job="ill"}', values: 0.85x30}
      - {series: 'impatience_store_masters_without_spare{job="ill"}', values: 1x30}
      - {series: 'impatience_archive_up{instance="ill"}', values: 0x30}
      - {series: 'impatience_archive_behind_seconds{instance="ill"}', values: 1500+60x30}
      - {series: 'impatience_rooms_dealing{instance="ill"}', values: 1x30}
      - {series: 'impatience_answer_seconds_bucket{instance="ill", le="0.25"}', values: 0+980x30}
      - {series: 'impatience_answer_seconds_bucket{instance="ill", le="0.5"}', values: 0+1000x30}
      - {series: 'impatience_answer_seconds_bucket{instance="ill", le="+Inf"}', values: 0+1000x30}
      - {series: 'impatience_answer_seconds_count{instance="ill"}', values: 0+1000x30}
    promql_expr_test:
      - expr: count by (alertname, instance, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ImpatienceNodeDown", instance="ill", job="impatience"}', value: 1}
          - {labels: '{alertname="ImpatienceStoreDown", instance="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceStoreNearlyFull", job="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceNoSpare", job="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceArchiveDown", instance="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceArchiveBehind", instance="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceSlowAnswers", instance="ill"}', value: 1}
          - {labels: '{alertname="ImpatienceDealerBehind", instance="ill"}', value: 1}

  - name: The job is missing
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="ImpatienceNodeDown"}', value: 1}
