# Prometheus rules for nodes that are scraped as the job `impatience`. docs/monitoring.md says how to use them.
groups:
  - name: impatience
    rules:
      - alert: ImpatienceNodeDown
        expr: up{job="impatience"} == 0 or absent(up{job="impatience"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node does not answer. Read its log, and start it again.

      - alert: ImpatienceStoreDown
        expr: impatience_store_up == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Play is waiting for the store. The node's /readyz names the cause.

      - alert: ImpatienceStoreNearlyFull
        expr: max by (job) (impatience_store_fullness_ratio) >= 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store is {{ $value | humanizePercentage }} full. Run `admin free`, or give it more room.

      - alert: ImpatienceNoSpare
        expr: max by (job) (impatience_store_masters_without_spare) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Redis has no spare, so a failure of it may lose moves. `admin status` names the master.

      - alert: ImpatienceArchiveDown
        expr: impatience_archive_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Races go on, but are not reaching the database. `admin status` names the cause.

      - alert: ImpatienceArchiveBehind
        expr: impatience_archive_behind_seconds > 1800
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Recording is {{ $value | humanizeDuration }} behind, and finished races are filling the store.

      - alert: ImpatienceSlowAnswers
        # Under a move a second, one slow answer would be enough to set it off.
        expr: >
          histogram_quantile(0.99, rate(impatience_answer_seconds_bucket[5m])) > 0.25
          and rate(impatience_answer_seconds_count[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of moves take more than 250 ms. Add a node if this one is busy, or else look at the store.

      - alert: ImpatienceDealerBehind
        expr: impatience_rooms_dealing > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Rooms keep waiting for their deals. Give the node more CPU.
