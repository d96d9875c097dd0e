# Prometheus alert rules for the metrics of `agent-stream serve` or `agent-stream list --prometheus`.
groups:
  - name: agent-stream
    rules:
      - alert: AgentBlocked
        expr: agent_stream_oldest_block_seconds > 600
        annotations:
          summary: "A run on {{ $labels.machine }} has waited {{ $value | humanizeDuration }} for an answer"
      - alert: AgentNeedsPerson
        expr: agent_stream_runs_needing_person{health!~"blocked|offline"} > 0
        for: 2m
        annotations:
          summary: "{{ $value }} {{ $labels.health }} {{ $labels.agent }} runs on {{ $labels.machine }}"
      - alert: AgentMachineDown
        expr: agent_stream_machine_up == 0
        for: 5m
        annotations:
          summary: "{{ $labels.machine }} does not answer"
      - alert: AgentSpendingFast
        expr: sum(clamp_min(delta(agent_stream_cost_usd[1h]), 0)) > 20
        annotations:
          summary: "Agents spent {{ $value | humanize }} dollars in the last hour"
      - alert: AgentStreamSilent
        expr: absent(agent_stream_machine_up)
        for: 5m
        annotations:
          summary: "No metrics from agent-stream, so no other alert can fire"
