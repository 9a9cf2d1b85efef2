# Rackmedic's rules, for Prometheus 2.42 or later. docs/alerts.md says how to install them.
# keep_firing_for carries an alert over a restart of the collector, so that nobody is paged twice.
# With the intervals of 15s, a failed node pages within five minutes even if scrapes are a minute apart.
groups:
  - name: rackmedic-recording
    interval: 15s
    rules:
      # A person has taken these in hand. Nothing else mutes a node.
      - record: node:rackmedic_muted:max
        expr: rackmedic_node_held == 1 or rackmedic_node_foreign_hold or rackmedic_node_acknowledged == 1

      # A person, a treatment or a page is already seeing to these.
      - record: node:rackmedic_accounted_for:max
        expr: node:rackmedic_muted:max or rackmedic_node_out_of_service == 1 or rackmedic_node_needs_person == 1

      - record: node:rackmedic_up_if_expected:max
        expr: |
          rackmedic_node_up
          unless on (cluster, instance, node) (
            node:rackmedic_muted:max or rackmedic_node_away or rackmedic_node_out_of_service == 1
          )

      # For sites' own rules. None of ours uses these three.
      - record: node:rackmedic_muted_or_paged:max
        expr: node:rackmedic_muted:max or max_over_time(rackmedic_node_failed_in_service[5m]) == 1

      - record: node:rackmedic_held_or_away:max
        expr: rackmedic_node_held == 1 or rackmedic_node_away

      - record: node:rackmedic_driver_hung:max
        expr: |
          max without (cause, fault, tried) (rackmedic_node_needs_person_info{cause="driver-hung"})
          unless on (cluster, instance, node) node:rackmedic_held_or_away:max

      # While most nodes are powered down, one or two silent ones are no lost fleet.
      - record: instance:rackmedic_silent_nodes:ratio
        expr: |
          (1 - avg without (node) (node:rackmedic_up_if_expected:max))
          and (
            count without (node) (node:rackmedic_up_if_expected:max == 0)
            >= clamp_max(count without (node) (rackmedic_node_up), 3)
          )

  # Only what stays broken until a person acts. The collector decides which node pages, and why:
  # a rule about one node forwards rackmedic_node_page, and adds only how long that must last.
  - name: rackmedic-pages
    interval: 15s
    rules:
      - alert: RackmedicNodeFailedInService
        expr: max without (cause) (rackmedic_node_page{cause="in-service"})
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A failed node still takes jobs.
          description: >-
            {{ $labels.node }} has failed and still takes jobs.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: 'rackmedic explain {{ $labels.node }}' says why it is not drained. Approve its plan, or drain it in the
            scheduler.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeFailedInService'

      - alert: RackmedicNodeDead
        expr: max without (cause) (rackmedic_node_page{cause="dead"})
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A node is dead.
          description: >-
            {{ $labels.node }} answers neither the scheduler nor Rackmedic. Do: look at its console and power-cycle it. If it
            must wait for a part, run 'rackmedic acknowledge {{ $labels.node }} --reason TEXT'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeDead'

      - alert: RackmedicNodeFrozen
        expr: max without (cause) (rackmedic_node_page{cause="internal-error"})
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: An error in the collector has stopped its work on a node.
          description: >-
            The collector has had an internal error about {{ $labels.node }}, and neither drains, repairs nor returns
            it. Do: read the collector's log, and drain the node in the scheduler if it is faulty.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeFrozen'

      - alert: RackmedicNodeQuarantined
        expr: max without (cause) (rackmedic_node_page{cause="quarantine"})
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A node is quarantined.
          description: >-
            {{ $labels.node }} is drained, and no repair is left to try.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: fix what 'rackmedic explain {{ $labels.node }}' names, then run 'rackmedic return {{ $labels.node }}'.
            If it must wait for a part, run 'rackmedic acknowledge {{ $labels.node }} --reason TEXT'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeQuarantined'

      - alert: RackmedicRepairFailed
        expr: max without (cause) (rackmedic_node_page{cause="repair-failed"})
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: Repairs have not cured a node, which still takes jobs.
          description: >-
            {{ $labels.node }} still takes jobs, and its repairs have failed.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: read 'rackmedic history {{ $labels.node }}', fix the cause, then run 'rackmedic release
            {{ $labels.node }}'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicRepairFailed'

      - alert: RackmedicRepairStuck
        expr: max without (cause) (rackmedic_node_page{cause="stuck"})
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A repair cannot go on by itself.
          description: >-
            {{ $labels.node }} has a repair that is stuck. It is not waiting for a job.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: 'rackmedic explain {{ $labels.node }}' says what it is waiting for.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicRepairStuck'

      - alert: RackmedicDriverHung
        expr: max without (cause) (rackmedic_node_page{cause="driver-hung"})
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A call into a driver does not return.
          description: >-
            {{ $labels.node }} has a hung driver, and may have jobs.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: if its jobs hang too, 'rackmedic repair {{ $labels.node }} reboot' drains it, waits for them and
            reboots it.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicDriverHung'

      - alert: RackmedicApprovalWaiting
        expr: max without (cause) (rackmedic_node_page{cause="approval"})
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A repair has waited 15 minutes for approval.
          description: >-
            {{ $labels.node }} waits for your approval.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: read the plan with 'rackmedic explain {{ $labels.node }}', then run 'rackmedic approve {{ $labels.node }}'
            or 'rackmedic reject {{ $labels.node }}'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicApprovalWaiting'

      - alert: RackmedicNodeLimitReached
        expr: max without (cause) (rackmedic_node_page{cause="node-limit"})
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A node has had as many repairs as it may.
          description: >-
            {{ $labels.node }} keeps breaking, and gets no more repairs for now.{{ range printf "rackmedic_node_needs_person_info{cluster=%q,instance=%q,node=%q}" $labels.cluster $labels.instance $labels.node | query }}
            Broken: {{ or .Labels.fault "nothing that is known" }}. Tried: {{ or .Labels.tried "nothing" }}.{{ end }}
            Do: find what breaks it in 'rackmedic history {{ $labels.node }}', then run 'rackmedic release
            {{ $labels.node }}'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeLimitReached'

      - alert: RackmedicFleetLimitReached
        expr: count without (node, cause) (rackmedic_node_page{cause="fleet-limit"})
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: The fleet has reached a limit, so faulty nodes are left in service.
          description: >-
            {{ $value }} faulty node(s) wait for a repair, because the fleet has reached a limit. Do: 'rackmedic
            status' shows what is out of service; fix and return those nodes, or raise the limit.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicFleetLimitReached'

      # By its id, an incident stays one alert when what the nodes share turns out to be wider.
      - alert: RackmedicIncident
        expr: |
          max without (shared) (
            rackmedic_incident_nodes{symptom!="silence"}
            or (
              rackmedic_incident_nodes{symptom="silence"}
              unless on (cluster, instance) max_over_time(instance:rackmedic_silent_nodes:ratio[5m]) > 0.5
            )
            # One that has paged goes on through a restart, when the whole fleet is silent for a moment.
            or (rackmedic_incident_nodes and on (cluster, instance, incident) ALERTS{alertname="RackmedicIncident",alertstate="firing"})
          )
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: Many nodes have failed in the same way.
          description: >-
            Broken: {{ $labels.symptom }} on {{ $value }} nodes that share
            {{ range printf "rackmedic_incident_nodes{cluster=%q,instance=%q,incident=%q}" $labels.cluster $labels.instance $labels.incident | query }}{{ .Labels.shared }}{{ end }}.
            Tried: nothing, since repairing them one by one would not help. Do: fix what they share; 'rackmedic
            incidents' lists the nodes, which {{ if eq $labels.symptom "driver-hung" }}may need a reboot{{ else }}return by themselves{{ end }}.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/incidents'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicIncident'

      - alert: RackmedicRepairsBlocked
        expr: |
          count without (node) (
            max without (action, guard) (
              rackmedic_treatment_waiting{guard=~"scheduler-down|store-down"}
              or rackmedic_repair_waiting{guard=~"scheduler-down|store-down"}
            )
          )
          and on (cluster, instance) (rackmedic_scheduler_up == 0 or rackmedic_store_up == 0)
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: Repairs wait for the scheduler or for the collector's database.
          description: >-
            {{ $value }} faulty node(s) wait because the scheduler or the database does not answer. Nothing is
            repaired meanwhile. Do: read the collector's log, and fix the scheduler or the collector's disk.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicRepairsBlocked'

      - alert: RackmedicFleetSilent
        expr: instance:rackmedic_silent_nodes:ratio > 0.5
        for: 3m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: Most of the fleet has gone silent.
          description: >-
            {{ $value | humanizePercentage }} of the nodes are silent, so Rackmedic cannot see their faults. Do:
            check the network to the collector's agent port, then the nodes' power.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/?status=silent'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicFleetSilent'

      - alert: RackmedicCollectorDown
        expr: |
          (up{job="rackmedic", shard=""} == 0 unless on (cluster) rackmedic_leader == 1)
          or absent(up{job="rackmedic"})
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: The collector is gone.
          description: >-
            Prometheus cannot scrape {{ or $labels.instance "any collector" }}. Nothing is watched or repaired; jobs
            and drains stay as they are. Do: read the collector's log and start it again.
            The runbook is also alerts/runbooks/RackmedicCollectorDown.md.
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" (or $labels.instance "127.0.0.1:9477")) }}/runbooks/RackmedicCollectorDown'

      - alert: RackmedicFindingsStale
        expr: rackmedic_findings_stale == 1
        for: 3m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: The collector takes in no new faults.
          description: >-
            The collector's disk hangs, or its database has been unreachable for too long, so new faults are not recorded. Do: read the
            collector's log, and fix its disk or its PostgreSQL.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicFindingsStale'

      - alert: RackmedicNoLeader
        expr: max by (cluster) (rackmedic_leader) == 0 unless on (cluster) up{job="rackmedic", shard=""} == 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: No collector leads.
          description: >-
            Every collector is a standby, so nothing is watched or repaired. Do: their logs say why none can take over;
            most often the database is unreachable. The runbook is also alerts/runbooks/RackmedicNoLeader.md.
          runbook_url: '{{ or $externalLabels.rackmedic_url "http://127.0.0.1:9477" }}/runbooks/RackmedicNoLeader'

  # What can wait for the morning.
  - name: rackmedic-tickets
    rules:
      - alert: RackmedicNodeSilent
        expr: |
          rackmedic_node_up == 0
          unless on (cluster, instance, node) (
            node:rackmedic_accounted_for:max or rackmedic_node_away or rackmedic_node_incident{symptom="silence"}
          )
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A node's agent is silent.
          description: >-
            {{ $labels.node }} has gone silent with no warning, so Rackmedic cannot see its faults. Do: check
            that the node is up and that its agent is running.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeSilent'

      - alert: RackmedicNodeUnwell
        expr: |
          max without (kind, device, severity) (
            rackmedic_finding{severity!="info"}
            unless on (cluster, instance, node, kind, device) rackmedic_finding_in_incident
          )
          unless on (cluster, instance, node) node:rackmedic_accounted_for:max
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A node has a fault that nothing is being done about.
          description: >-
            {{ $labels.node }} has a fault that is not being treated. Do: 'rackmedic explain {{ $labels.node }}' has the
            evidence and the advice.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeUnwell'

      - alert: RackmedicNodeUnseen
        expr: |
          max without (check) (rackmedic_check_unknown)
          unless on (cluster, instance, node) (
            node:rackmedic_accounted_for:max or rackmedic_node_incident{symptom="driver-hung"}
          )
        for: 1h
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Part of a node cannot be read.
          description: >-
            The agent of {{ $labels.node }} cannot read all that it should, so it could miss a fault. Do: 'rackmedic
            status {{ $labels.node }}' says what.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeUnseen'

      - alert: RackmedicNodeLeftOut
        expr: |
          rackmedic_node_left_out == 1
          unless on (cluster, instance, node) node:rackmedic_muted:max
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduler has taken a node out of service, and nothing will bring it back.
          description: >-
            The scheduler has drained {{ $labels.node }} or marked it down by itself, and no treatment will lift that. Do:
            'rackmedic explain {{ $labels.node }}' has the reason; 'rackmedic return {{ $labels.node }}' tests the node and
            gives it back.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeLeftOut'

      - alert: RackmedicNodeUnscheduled
        expr: |
          rackmedic_node_unscheduled == 1
          unless on (cluster, instance, node) node:rackmedic_muted:max
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduler does not know a node's name.
          description: >-
            The scheduler has no node called {{ $labels.node }}, so Rackmedic cannot drain it when it fails. Do: give its
            agent the scheduler's name for it.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodeUnscheduled'

      - alert: RackmedicNodesWithoutAgent
        expr: rackmedic_nodes_without_agent > 0
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduler has nodes that no agent watches.
          description: >-
            {{ $value }} node(s) of the scheduler have never had an agent, so Rackmedic cannot see their faults. Do: 'rackmedic
            status' names them. Install the agent there, or list them in the setting 'nodesWithoutAgent'.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNodesWithoutAgent'

      - alert: RackmedicInternalErrors
        expr: increase(rackmedic_internal_errors_total[1h]) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The collector has had an internal error.
          description: >-
            {{ $labels.instance }} has had an internal error in the last hour, which is a bug in Rackmedic. Do: report it
            with the stack trace from the collector's log.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicInternalErrors'

      # A short-lived certificate is always near its end, so it gets a quarter of its life.
      - alert: RackmedicCertificateExpiring
        expr: |
          rackmedic_certificate_expiry_timestamp_seconds < time() + clamp_max(
            (rackmedic_certificate_expiry_timestamp_seconds - rackmedic_certificate_start_timestamp_seconds) / 4,
            14 * 86400)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A certificate of the collector is about to expire, or has expired.
          description: >-
            The certificate of the {{ $labels.listener }} port of {{ $labels.instance }} ends at
            {{ $value | humanizeTimestamp }}. Do: renew it. If you have, the collector's log says why the new one is not in use.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicCertificateExpiring'

      - alert: RackmedicDrainTakesLong
        expr: |
          max without (ladder, phase) (time() - rackmedic_treatment_since_timestamp_seconds{phase="draining"}) > 24 * 3600
          and on (cluster, instance, node) rackmedic_treatment_waiting{guard="jobs"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A drain has waited a day for its jobs.
          description: >-
            {{ $labels.node }} has been draining for a day, and takes no new job. Do: 'rackmedic explain
            {{ $labels.node }}' names the jobs or processes.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/#/nodes/{{ $labels.node }}'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicDrainTakesLong'

      - alert: RackmedicSchedulerDown
        expr: rackmedic_scheduler_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduler does not answer.
          description: >-
            No node can be drained or repaired until it does. Do: the collector's log has the scheduler's error message.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicSchedulerDown'

      - alert: RackmedicStoreDamaged
        expr: rackmedic_store_damaged == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The collector's database is damaged.
          description: >-
            {{ $labels.instance }} has found damage in its database, which can no longer be backed up. Do: restore the
            latest backup.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicStoreDamaged'

      - alert: RackmedicStoreDown
        expr: rackmedic_store_up == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The collector cannot write to its database.
          description: >-
            Metrics go on, but nothing is repaired or recorded. Do: free space on the disk of the collector's data folder, or bring its PostgreSQL back.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicStoreDown'

      - alert: RackmedicScrapeFails
        expr: |
          count without (shard) (
            (up{job="rackmedic", shard=""} == 0 and on (cluster) rackmedic_leader == 1)
            or (up{job="rackmedic", shard!=""} == 0 and ignoring (shard) up{job="rackmedic", shard=""} == 1)
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A standby or a shard cannot be scraped.
          description: >-
            The leading collector works, but {{ $labels.instance }} is a standby that is down, or has shards that fail. Do:
            Prometheus's list of targets has the error. The runbook is also alerts/runbooks/RackmedicScrapeFails.md.
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicScrapeFails'

      - alert: RackmedicRolloutHalted
        expr: rackmedic_rollouts_halted > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A rollout has halted.
          description: >-
            Nodes have failed their upgrade, so no further one begins. Do: 'rackmedic rollout show' says which, and why.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicRolloutHalted'

      - alert: RackmedicReloadFailed
        expr: rackmedic_settings_reload_failed == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The collector's settings have a mistake.
          description: >-
            Its last reload was refused, and its next start would fail. Do: 'rackmedic config check' lists the mistakes.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicReloadFailed'

      - alert: RackmedicNoticesFailing
        expr: rackmedic_notice_receivers_failing > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A receiver does not take its notices.
          description: >-
            Its messages wait, and the oldest are dropped in the end. Do: 'rackmedic notices' says which one, and why.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicNoticesFailing'

      - alert: RackmedicAutomationStopped
        expr: rackmedic_automation_stopped == 1
        for: 4h
        labels:
          severity: warning
        annotations:
          summary: Automation has been stopped for four hours.
          description: >-
            Nothing is drained, repaired or returned. Do: 'rackmedic automation' says who stopped it; 'rackmedic
            automation resume' ends that.
          page_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/'
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicAutomationStopped'

      - alert: RackmedicAlertsPassedOver
        expr: increase(rackmedic_outside_alerts_total{outcome=~"unmapped|unknown-node"}[15m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Rackmedic cannot use some of the alerts that are sent to it.
          description: >-
            Alertmanager sends alerts that the collector ignores as {{ $labels.outcome }}, so nothing is done about them.
            Do: compare Alertmanager's route with 'alertmanager' in the collector's settings.
          runbook_url: '{{ or $externalLabels.rackmedic_url (print "http://" $labels.instance) }}/runbooks/RackmedicAlertsPassedOver'
