openapi: 3.1.0
info:
  title: Rackmedic collector
  version: "1"
  description: |
    A value that is not known is left out. Later releases may add routes, fields and the words of an enum.
    Every error is an `ApiError`. A change to several nodes is made to all of them or to none.
    `x-role` is the least role that an operation needs; an admin may do everything.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]

paths:
  /api/v1/overview:
    get:
      operationId: getOverview
      summary: The fleet in brief, or what has changed in it
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/since'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes:
    get:
      operationId: listNodes
      summary: The nodes in full
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/nodes'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/wholeOrLimit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}:
    get:
      operationId: getNode
      summary: One node in full
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/name'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeView'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/explanation:
    get:
      operationId: explainNode
      summary: A node's story in plain words
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/name'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Explanation'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/measurements:
    get:
      operationId: getMeasurements
      summary: A node's GPU readings, and its tested ports against their peers
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/name'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Measurements'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/history:
    get:
      operationId: getNodeHistory
      summary: A node's history, newest first
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/name'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/kind'
        - $ref: '#/components/parameters/before'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/HistoryEntryPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/capture:
    get:
      operationId: getCapture
      summary: The evidence that was saved before a node's latest reboot
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/name'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/SavedCapture'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/facts:
    get:
      operationId: listFacts
      summary: What profiles are held against
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/nodes'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/wholeOrLimit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/FactsViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/history:
    get:
      operationId: listHistory
      summary: The history of the fleet, of some nodes or of a job, newest first
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/nodes'
        - $ref: '#/components/parameters/job'
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/kind'
        - $ref: '#/components/parameters/before'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/HistoryEntryPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/job:
    get:
      operationId: getJob
      summary: Whether a node is why a job died, hangs or is slow
      description: The key in a job's link can stand in for a token, for that job alone. A job that is not on record is 404.
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/jobId'
        - $ref: '#/components/parameters/watch'
        - $ref: '#/components/parameters/addresses'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/JobReport'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/job/link:
    get:
      operationId: getJobLink
      summary: An address at which a job's owner can see its report
      description: It works for 30 days, or until the caller's token is revoked.
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/jobId'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/JobReportLink'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/repairs:
    get:
      operationId: listRepairs
      summary: Repairs, newest first
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/nodes'
        - $ref: '#/components/parameters/before'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/RepairPage'}}}
        default: {$ref: '#/components/responses/error'}
    post:
      operationId: orderRepair
      summary: Order one action; with no targets, on what is at fault
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestNewRepair'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/success-rates:
    get:
      operationId: getSuccessRates
      summary: Each action's success over 30 days
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/SuccessRatePage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/incidents:
    get:
      operationId: listIncidents
      summary: The open incidents
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/wholeOrLimit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/IncidentPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/automation:
    get:
      operationId: getAutomation
      summary: The stop switch, and the level of automation
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Switch'}}}
        default: {$ref: '#/components/responses/error'}
    post:
      operationId: setAutomation
      summary: Stop or resume all automation
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestSwitching'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Switch'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/approvals:
    post:
      operationId: approve
      summary: Approve what waits for it
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestApproval'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/rejections:
    post:
      operationId: reject
      summary: Decline what is proposed
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestRejection'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/holds:
    post:
      operationId: hold
      summary: Put nodes on hold, beside any holds that they have
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestNewHold'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/releases:
    post:
      operationId: release
      summary: End holds, and give spent attempts back
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestRelease'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Released'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/acceptances:
    post:
      operationId: accept
      summary: Take some faults, or all that the nodes have now, as normal
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestAcceptance'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Accepted'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/acknowledgements:
    post:
      operationId: acknowledge
      summary: Say that nodes that are out of service wait for a part
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestAcknowledgement'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/drains:
    post:
      operationId: drain
      summary: Take nodes out of service until they are returned
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestDrain'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/rollouts:
    get:
      operationId: listRollouts
      summary: The latest 100 rollouts
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/RolloutPage'}}}
        default: {$ref: '#/components/responses/error'}
    post:
      operationId: startRollout
      summary: Start a rollout, or only plan it
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RolloutRequest'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Rollout'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/rollouts/{id}:
    get:
      operationId: getRollout
      summary: A rollout and each of its nodes
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/rolloutId'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Rollout'}}}
        default: {$ref: '#/components/responses/error'}
    post:
      operationId: changeRollout
      summary: Pause, resume or cancel a rollout
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/rolloutId'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RolloutChange'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Rollout'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/report:
    get:
      operationId: getReport
      summary: Availability, and the time that was lost, by default in the last 30 days
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/from'
        - $ref: '#/components/parameters/until'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/FleetReport'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/rmas:
    get:
      operationId: listRmas
      summary: The nodes that wait for parts
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/RmaPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/rma:
    get:
      operationId: getRma
      summary: What a vendor asks about a node's broken part
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/name'
        - $ref: '#/components/parameters/device'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Rma'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/nodes/{name}/rma/bundle:
    get:
      operationId: getRmaBundle
      summary: The same as an archive, with the node's capture
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/name'
        - $ref: '#/components/parameters/device'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/RmaBundle'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/tickets:
    post:
      operationId: recordTicket
      summary: Record a vendor's ticket, and keep the node out of service
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestNewTicket'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/settings:
    get:
      operationId: getSettings
      summary: The level of automation, the last reload and the receivers of notices
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/SettingsView'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/reloads:
    post:
      operationId: reloadSettings
      summary: Read the settings again. A refusal is in the answer
      x-role: admin
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Reload'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/notices/tests:
    post:
      operationId: testNotices
      summary: Send each receiver a message
      x-role: admin
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/SettingsViewTested'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/returns:
    post:
      operationId: returnNodes
      summary: Test nodes that are kept out of service, and give them back
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestReturn'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeViewPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/removals:
    post:
      operationId: forget
      summary: Remove retired nodes
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestNodes'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/RequestNodes'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/tests:
    post:
      operationId: startTest
      summary: Start a test, or an acceptance
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TestRequest'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TestRun'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/tests/{id}:
    get:
      operationId: getTest
      summary: A test as far as it has come
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/skip'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TestRun'}}}
        default: {$ref: '#/components/responses/error'}
    delete:
      operationId: cancelTest
      summary: Cancel a test
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TestRun'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/acceptance-tests:
    get:
      operationId: listAcceptanceTests
      summary: The latest 100 acceptances. `POST tests` starts one.
      x-role: viewer
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/AcceptanceReportPage'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/acceptance-tests/{id}:
    get:
      operationId: getAcceptanceTest
      summary: An acceptance, as of its last whole stage
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/AcceptanceReport'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/acceptance-tests/{id}/report:
    get:
      operationId: getAcceptanceTestReport
      summary: The same as one HTML file
      x-role: viewer
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: Success
          content: {text/html: {schema: {type: string}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/replays:
    post:
      operationId: replay
      summary: Run the recorded past again, perhaps under other settings, and change nothing
      description: The answer comes when the replay has ended, within 5 minutes. While another is running, it is 503.
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ReplayRequest'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/ReplayReport'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/tokens:
    get:
      operationId: listTokens
      summary: All tokens but the nodes' own, with no secrets
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/wholeOrLimit'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TokenViewPage'}}}
        default: {$ref: '#/components/responses/error'}
    post:
      operationId: createToken
      summary: Create a token, whose secret is shown only here
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequestNewToken'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TokenView'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/tokens/{role}/{name}:
    delete:
      operationId: revokeToken
      summary: Revoke a token
      x-role: admin
      parameters:
        - $ref: '#/components/parameters/role'
        - $ref: '#/components/parameters/name'
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/TokenView'}}}
        default: {$ref: '#/components/responses/error'}
  /api/v1/alertmanager:
    post:
      operationId: takeAlerts
      summary: Alertmanager's webhook
      x-role: alerts
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Notification'}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/NotificationReceipt'}}}
        default: {$ref: '#/components/responses/error'}
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus's metrics. With `protectMetrics` it needs a viewer token.
      security: []
      parameters:
        - name: shard
          in: query
          description: "`health`, or the number of a shard of readings. Without it, everything."
          schema: {type: string}
      responses:
        '200': {description: Success, content: {'text/plain': {}}}
        default: {$ref: '#/components/responses/error'}
  /metrics/targets:
    get:
      operationId: getMetricsTargets
      summary: The shards, for Prometheus's HTTP service discovery. With `protectMetrics` it needs a viewer token.
      security: []
      responses:
        '200': {description: Success, content: {'application/json': {}}}
        default: {$ref: '#/components/responses/error'}
  /metrics/dcgm:
    get:
      operationId: getDcgmMetrics
      summary: The GPUs' readings under dcgm-exporter's names. With `protectMetrics` it needs a viewer token.
      security: []
      parameters:
        - name: shard
          in: query
          description: The number of a shard. Without it, all nodes.
          schema: {type: string}
      responses:
        '200': {description: Success, content: {'text/plain': {}}}
        default: {$ref: '#/components/responses/error'}
  /metrics/dcgm/targets:
    get:
      operationId: getDcgmMetricsTargets
      summary: Its shards, for Prometheus's HTTP service discovery. With `protectMetrics` it needs a viewer token.
      security: []
      responses:
        '200': {description: Success, content: {'application/json': {}}}
        default: {$ref: '#/components/responses/error'}
  /healthz:
    get:
      operationId: getLiveness
      summary: Whether the collector runs
      security: []
      responses:
        '200': {description: Success, content: {'text/plain': {}}}
        default: {$ref: '#/components/responses/error'}
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether it leads and can write to its database; 503 if not
      security: []
      responses:
        '200': {description: Success, content: {'text/plain': {}}}
        default: {$ref: '#/components/responses/error'}
  /:
    get:
      operationId: getPage
      summary: The web page
      security: []
      responses:
        '200': {description: Success, content: {'text/html': {}}}
        default: {$ref: '#/components/responses/error'}
  /page/{file}:
    get:
      operationId: getAsset
      summary: One of the page's files
      security: []
      parameters: [{name: file, in: path, required: true, schema: {type: string}}]
      responses:
        '200': {description: Success, content: {'*/*': {}}}
        default: {$ref: '#/components/responses/error'}
  /runbooks/{alert}:
    get:
      operationId: getRunbook
      summary: An alert's runbook
      security: []
      parameters: [{name: alert, in: path, required: true, schema: {type: string}}]
      responses:
        '200': {description: Success, content: {'text/html': {}}}
        default: {$ref: '#/components/responses/error'}
  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This document
      security: []
      responses:
        '200': {description: Success, content: {'application/yaml': {}}}
        default: {$ref: '#/components/responses/error'}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  responses:
    error:
      description: |
        400 for a mistake in the request, or a change that makes no sense now; 401 for a missing or unknown token; 403 for
        one of another role; 404; 405; 409 if the state, the hold or the rejected plan that a request names is no longer
        current; 413; 503 while the collector is busy or cannot write to its database.
      content: {application/json: {schema: {$ref: '#/components/schemas/ApiError'}}}

  parameters:
    name:
      name: name
      in: path
      required: true
      description: The node's or the token's name.
      schema: {type: string}
    id:
      name: id
      in: path
      required: true
      description: The test's id. The last 32 are kept, in memory.
      schema: {type: string}
    role:
      name: role
      in: path
      required: true
      description: The token's role.
      schema: {$ref: '#/components/schemas/Role'}
    nodes:
      name: nodes
      in: query
      description: A hostlist, such as `gpu[01-16]`.
      schema: {type: string}
    job:
      name: job
      in: query
      description: A Slurm job's id, or a pod as `NAMESPACE/NAME`.
      schema: {type: string}
    jobId:
      name: id
      in: query
      required: true
      description: A Slurm job's id, or a pod as `NAMESPACE/NAME`.
      schema: {type: string}
    watch:
      name: watch
      in: query
      description: How long a running job is watched before the answer, as in `20s`, up to `2m`. With none, no hang is seen.
      schema: {type: string}
    addresses:
      name: addresses
      in: query
      description: Whether to add the addresses by which a log may name the job's nodes and ports.
      schema: {type: boolean}
    since:
      name: since
      in: query
      description: The last answer's `cursor`. With any other text the answer is whole.
      schema: {type: string}
    rolloutId:
      name: id
      in: path
      required: true
      description: The rollout's id.
      schema: {type: string}
    from:
      name: since
      in: query
      description: How long ago (`30d`), a day (`2026-03-01`, from midnight UTC) or a moment (`2026-03-01T08:00:00Z`).
      schema: {type: string}
    until:
      name: until
      in: query
      description: In the same forms as `since`.
      schema: {type: string}
    kind:
      name: kind
      in: query
      description: Types of entry or kinds of finding, with commas. A page may then be short, and still have a `next`.
      schema: {type: string}
    device:
      name: device
      in: query
      description: A GPU or a port. It may be repeated. With none, the devices that are at fault.
      schema: {type: string}
    before:
      name: before
      in: query
      description: The last page's `next`.
      schema: {type: integer, minimum: 1}
    after:
      name: after
      in: query
      description: The last page's `next`. Pages are in the order of names or ids.
      schema: {type: string}
    limit:
      name: limit
      in: query
      description: The size of a page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    wholeOrLimit:
      name: limit
      in: query
      description: The size of a page; 100 with `after` alone. With neither, the list comes whole.
      schema: {type: integer, minimum: 1, maximum: 1000}
    skip:
      name: skip
      in: query
      description: How many results the caller already has.
      schema: {type: integer, minimum: 0}

  schemas:
    AcceptanceReport:
      description: "An acceptance as far as it has come. It is stored in this form, and goes on from it after a restart."
      type: object
      required: [summary, request, nodes, peers]
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/AcceptanceReportNode'}}
        peers:
          type: object
          additionalProperties: {type: array, items: {type: number}}
          description: "By `TestResult#peerGroup`, some speeds of the fleet's other nodes."
        request: {$ref: '#/components/schemas/TestRequest'}
        summary: {$ref: '#/components/schemas/AcceptanceReportSummary'}
    AcceptanceReportNode:
      description: "One node, with the hardware that it had at the start."
      type: object
      required: [name, simulated, gpus, ports, versions, bootId, wasHeld, results, verdict]
      properties:
        bootId: {type: string}
        dropped:
          type: string
          description: "Why it takes no part in the later stages."
        gpus: {type: array, items: {$ref: '#/components/schemas/Gpu'}}
        name: {type: string}
        ports: {type: array, items: {$ref: '#/components/schemas/Port'}}
        product: {type: string}
        results:
          type: array
          items: {$ref: '#/components/schemas/TestResult'}
          description: "The worst of each device in each test."
        simulated: {type: boolean}
        verdict: {$ref: '#/components/schemas/TestVerdict'}
        versions: {type: object, additionalProperties: {type: string}}
        wasHeld:
          type: boolean
          description: "Whether it was on hold at the start. Only a later hold ends its tests."
        serial: {type: string}
    AcceptanceReportPage:
      description: "The body of `GET acceptance-tests`, newest first."
      type: object
      required: [acceptances]
      properties:
        acceptances: {type: array, items: {$ref: '#/components/schemas/AcceptanceReportSummary'}}
    AcceptanceReportSummary:
      description: "What a list of acceptances shows."
      type: object
      required: [id, nodes, author, startedAt, stages, stagesDone]
      properties:
        author: {type: string}
        endedAt: {type: string, format: date-time}
        endedEarly:
          type: string
          description: "Why the other stages did not run."
        id: {type: string}
        nodes: {type: string}
        stages: {type: array, items: {type: string}}
        stagesDone:
          type: integer
          description: "How many of the stages are over."
        startedAt: {type: string, format: date-time}
        verdict:
          $ref: '#/components/schemas/TestVerdict'
          description: "Absent until it has ended."
    Accepted:
      description: "The nodes after an acceptance, and what was accepted on each."
      type: object
      required: [nodes, accepted]
      properties:
        nodes:
          type: array
          items: {$ref: '#/components/schemas/NodeView'}
        accepted:
          type: object
          additionalProperties: {type: array, items: {$ref: '#/components/schemas/Finding'}}
    Action:
      description: "Everything that a collector can ask of an agent. Arguments are typed: never a command line."
      oneOf:
        - $ref: '#/components/schemas/ActionBringUpInterface'
        - $ref: '#/components/schemas/ActionLoadModule'
        - $ref: '#/components/schemas/ActionMakeDeviceNodes'
        - $ref: '#/components/schemas/ActionPowerCycle'
        - $ref: '#/components/schemas/ActionReboot'
        - $ref: '#/components/schemas/ActionReloadGpuDriver'
        - $ref: '#/components/schemas/ActionResetGpu'
        - $ref: '#/components/schemas/ActionResetPort'
        - $ref: '#/components/schemas/ActionRestartDevicePlugin'
        - $ref: '#/components/schemas/ActionRestartKubelet'
        - $ref: '#/components/schemas/ActionRestartOpenibd'
        - $ref: '#/components/schemas/ActionRestartOpensm'
        - $ref: '#/components/schemas/ActionRunProbe'
        - $ref: '#/components/schemas/ActionRunScript'
        - $ref: '#/components/schemas/ActionSaveCapture'
        - $ref: '#/components/schemas/ActionStartService'
        - $ref: '#/components/schemas/ActionTestBurn'
        - $ref: '#/components/schemas/ActionTestCopies'
        - $ref: '#/components/schemas/ActionTestGpus'
        - $ref: '#/components/schemas/ActionTestLink'
        - $ref: '#/components/schemas/ActionTestNccl'
    ActionBringUpInterface:
      description: "Brings up an IPoIB interface that has an address."
      type: object
      required: [name, networkInterface]
      properties:
        name: {const: bring-up-interface}
        networkInterface: {type: string}
    ActionLoadModule:
      description: "Loads a kernel module."
      type: object
      required: [name, module]
      properties:
        name: {const: load-module}
        module: {$ref: '#/components/schemas/KernelModule'}
    ActionMakeDeviceNodes:
      description: "Makes the family's missing device nodes and replaces its wrong ones."
      type: object
      required: [name, family]
      properties:
        name: {const: make-device-nodes}
        family: {$ref: '#/components/schemas/DeviceFamily'}
    ActionPowerCycle:
      description: "Has the node's BMC switch it off and on again."
      type: object
      required: [name]
      properties:
        name: {const: power-cycle}
    ActionReboot:
      description: "Reboots the node cleanly."
      type: object
      required: [name]
      properties:
        name: {const: reboot}
    ActionReloadGpuDriver:
      description: "Unloads NVIDIA's modules and loads those that are on disk."
      type: object
      required: [name]
      properties:
        name: {const: reload-gpu-driver}
    ActionResetGpu:
      description: "Resets NVIDIA GPUs."
      type: object
      required: [name, gpus]
      properties:
        name: {const: reset-gpu}
        gpus:
          type: array
          items: {type: string}
          description: "PCI addresses; none means all."
    ActionResetPort:
      description: "Takes InfiniBand ports down and lets them train again. Each is named as in `mlx5_0/1`."
      type: object
      required: [name, ports]
      properties:
        name: {const: reset-port}
        ports: {type: array, items: {type: string}}
    ActionRestartDevicePlugin:
      description: "Has Kubernetes start the node's GPU device plugin anew. No agent is asked."
      type: object
      required: [name]
      properties:
        name: {const: restart-device-plugin}
    ActionRestartKubelet:
      description: "Restarts the kubelet, which running pods survive."
      type: object
      required: [name]
      properties:
        name: {const: restart-kubelet}
    ActionRestartOpenibd:
      description: "Restarts the RDMA stack; with no openibd, reloads its drivers."
      type: object
      required: [name]
      properties:
        name: {const: restart-openibd}
    ActionRestartOpensm:
      description: "Restarts the subnet manager, on a host that is set up to run it."
      type: object
      required: [name]
      properties:
        name: {const: restart-opensm}
    ActionRunProbe:
      description: "Runs one of the scripts that the site has put on the node."
      type: object
      required: [name, probe]
      properties:
        name: {const: run-probe}
        probe: {type: string}
    ActionRunScript:
      description: "Everything that a collector can ask of an agent. Arguments are typed: never a command line."
      type: object
      required: [name, script, seconds]
      properties:
        name: {const: run-script}
        script: {type: string}
        seconds: {type: integer}
    ActionSaveCapture:
      description: "Sends the collector the evidence that a reboot would destroy."
      type: object
      required: [name]
      properties:
        name: {const: save-capture}
    ActionStartService:
      description: "Starts an enabled daemon that has died."
      type: object
      required: [name, service]
      properties:
        name: {const: start-service}
        service: {$ref: '#/components/schemas/Service'}
    ActionTestBurn:
      description: "Everything that a collector can ask of an agent. Arguments are typed: never a command line."
      type: object
      required: [name, gpus, seconds]
      properties:
        gpus: {type: array, items: {type: string}}
        name: {const: test-burn}
        seconds: {type: integer}
    ActionTestCopies:
      description: "Everything that a collector can ask of an agent. Arguments are typed: never a command line."
      type: object
      required: [name]
      properties:
        name: {const: test-copies}
    ActionTestGpus:
      description: "Runs the GPU self-test."
      type: object
      required: [name, gpus, level, memoryShare]
      properties:
        name: {const: test-gpus}
        gpus:
          type: array
          items: {type: string}
          description: "PCI addresses; none means all."
        level: {$ref: '#/components/schemas/GpuLevel'}
        memoryShare:
          type: number
          description: "How much of each GPU's free memory to test."
    ActionTestLink:
      description: "Runs this node's side of a link test, or both sides."
      type: object
      required: [name, ends, tcpPort, soakSeconds, gpuMemory]
      properties:
        name: {const: test-link}
        ends: {type: array, items: {$ref: '#/components/schemas/LinkEnd'}}
        tcpPort:
          type: integer
          description: "On which the ends find each other."
        soakSeconds:
          type: integer
          description: "For how long traffic stays on the cable; 0 for a short test."
        gpuMemory:
          type: boolean
          description: "Whether to use a GPU's memory where that can be done."
    ActionTestNccl:
      description: "Everything that a collector can ask of an agent. Arguments are typed: never a command line."
      type: object
      required: [name]
      properties:
        group: {$ref: '#/components/schemas/NcclGroup'}
        name: {const: test-nccl}
    ActionType:
      description: "The names of the actions, as settings and metrics use them."
      type: string
      enum: [load-module, make-device-nodes, bring-up-interface, start-service, restart-opensm, test-link, test-gpus, test-burn, test-copies, test-nccl, run-probe, save-capture, restart-device-plugin, restart-kubelet, reset-port, restart-openibd, reset-gpu, reload-gpu-driver, run-script, reboot, power-cycle]
    ApiError:
      description: "The body of every answer that is not a success."
      type: object
      required: [error]
      properties:
        error: {type: string}
    Automation:
      description: "How much Rackmedic may do unasked."
      type: string
      enum: [observe, assist, contain, auto]
    BlindSpot:
      description: "Something that a check should have been able to read and could not."
      type: object
      required: [check, reason]
      properties:
        check: {type: string}
        device: {type: string}
        reason: {type: string}
    Care:
      description: "What is being done about a node, and who else has a hand in it."
      type: object
      required: [declined, scores, incidents, faults]
      properties:
        treatment: {$ref: '#/components/schemas/Treatment'}
        waitsFor: {$ref: '#/components/schemas/Wait'}
        scheduler: {$ref: '#/components/schemas/Standing'}
        incident: {$ref: '#/components/schemas/Incident'}
        away:
          type: string
          description: "Why its silence is expected."
        needsPerson:
          type: string
          description: "Why someone must act."
        summons: {$ref: '#/components/schemas/Summons'}
        testedFor:
          type: string
          description: "Who has it in a test now."
        declined:
          type: array
          items: {type: string}
          description: "The titles of the open faults for which an operator wants nothing done."
        scores:
          type: object
          additionalProperties: {type: number}
          description: "By `flaps PORT`, `offences DEVICE` and `offences node`."
        incidents:
          type: array
          items: {$ref: '#/components/schemas/Incident'}
          description: "Those that its faults or its silence are part of, oldest first. `incident` is the first."
        faults:
          type: array
          items: {$ref: '#/components/schemas/CareFault'}
        failedInService:
          type: boolean
          description: "Present, and true, if it has failed and takes jobs with nobody seeing to it."
        dead:
          type: boolean
          description: "Present, and true, while both its agent and the scheduler have lost it."
        page:
          type: string
          description: "The cause for which a person is paged, in the words of `summons.cause`. Absent if nobody is."
        swaps:
          type: array
          items: {$ref: '#/components/schemas/PartSwap'}
          description: "The parts that were replaced since it was last in service."
        ticket: {$ref: '#/components/schemas/Ticket'}
        failedRollout:
          type: string
          description: "The id of one that it has failed, and that has not ended."
    CareFault:
      description: "What is known of an open fault beside its finding."
      type: object
      required: [kind, device, since, declined]
      properties:
        kind: {type: string}
        device: {type: string}
        code: {type: integer}
        since: {type: string, format: date-time}
        incident:
          type: string
          description: "The id of the one that it is part of."
        declined: {type: boolean}
        advice:
          type: string
          description: "In place of the finding's, once the repair that that advises has not helped."
    DecisionAct:
      description: "What the collector can decide about a node."
      type: string
      enum: [drain, repair, reboot, test, return, quarantine, page]
    DeviceFamily:
      description: "Device nodes that are made together."
      type: string
      enum: [nvidia, nvidia-uvm, nvswitch, amd, rdma]
    Explanation:
      description: "A node's story in plain words, under headings."
      type: object
      required: [node, parts]
      properties:
        node: {type: string}
        parts: {type: array, items: {$ref: '#/components/schemas/ExplanationPart'}}
    ExplanationPart:
      description: "A heading and its sentences."
      type: object
      required: [heading, lines]
      properties:
        heading: {type: string}
        lines: {type: array, items: {type: string}}
    FactsView:
      description: "What a profile is held against, with what else decides whether a node can take a job."
      type: object
      required: [name, up, health, available, simulated, facts]
      properties:
        name: {type: string}
        up: {type: boolean}
        health: {$ref: '#/components/schemas/Health'}
        available: {type: boolean}
        simulated: {type: boolean}
        facts: {$ref: '#/components/schemas/NodeFacts'}
    FactsViewPage:
      description: "The body of `GET facts`."
      type: object
      required: [nodes]
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/FactsView'}}
        next: {type: string}
    Finding:
      description: "One thing worth telling the operator about one device."
      type: object
      required: [kind, severity, device, evidence, advice, check]
      properties:
        kind: {type: string}
        severity: {$ref: '#/components/schemas/Severity'}
        device:
          type: string
          description: "A PCI address, a port such as `mlx5_0/1`, a device node's path or a module."
        code:
          type: integer
          description: "The Xid or SXid."
        evidence: {type: string}
        advice: {type: string}
        check:
          type: string
          description: "The check that raised it, which is the only one that may clear it."
        needs: {type: string}
        status:
          type: string
          description: "`unconfirmed`, `in-grace`, `ignored` or `over`; absent if it is active. With the last three, `severity` is `info`."
        faultSeverity: {$ref: '#/components/schemas/Severity'}
        alert:
          type: string
          description: "The name of the alert in Alertmanager that it stands for."
        host:
          type: string
          description: "Only in the output of `rackmedic triage`: the host that the log names."
    FindingKey:
      description: "What makes two findings the same fault."
      type: object
      required: [kind, device]
      properties:
        kind: {type: string}
        device: {type: string}
        code: {type: integer}
    FleetReport:
      description: "The body of `GET report`. docs/reports.md has the definitions."
      type: object
      required: [since, until, nodes, nodeHours, gpuHours, lostNodeHours, lostGpuHours, failures, causes, phases, worstNodes, worstParts, days, jobsHit, latestJobs, definitions]
      properties:
        availability:
          type: number
          description: "The share of node-hours in service; absent if no node was known."
        causes: {type: array, items: {$ref: '#/components/schemas/FleetReportLoss'}}
        days:
          type: array
          items: {$ref: '#/components/schemas/FleetReportDay'}
          description: "The loss on each day of the range, by UTC."
        definitions:
          type: array
          items: {type: string}
          description: "What the figures mean, in words."
        failures: {$ref: '#/components/schemas/FleetReportFailures'}
        gpuHours: {type: number}
        jobsHit: {type: integer}
        latestJobs: {type: array, items: {$ref: '#/components/schemas/FleetReportHitJob'}}
        lostGpuHours: {type: number}
        lostNodeHours: {type: number}
        nodeHours: {type: number}
        nodes: {type: integer}
        phases:
          type: array
          items: {$ref: '#/components/schemas/FleetReportLoss'}
          description: "All of them, in a fixed order."
        since:
          type: string
          format: date-time
          description: "The start that was asked for, or the first record if that is later."
        until: {type: string, format: date-time}
        worstNodes: {type: array, items: {$ref: '#/components/schemas/FleetReportLoss'}}
        worstParts: {type: array, items: {$ref: '#/components/schemas/FleetReportLoss'}}
    FleetReportDay:
      description: "The GPU-hours lost on one day, by phase."
      type: object
      required: [day, job, work, person, part]
      properties:
        day: {type: string}
        job: {type: number}
        part: {type: number}
        person: {type: number}
        work: {type: number}
    FleetReportFailures:
      description: "The failures, and how long they took. A figure with no failure behind it is absent."
      type: object
      required: [began, ended, healedAlone]
      properties:
        began:
          type: integer
          description: "How many began in the range."
        ended:
          type: integer
          description: "How many ended in the range with the node back in service."
        fleetHoursBetween:
          type: number
          description: "The length of the range for each of those."
        healedAlone:
          type: integer
          description: "How many of those no person had a hand in."
        longestHoursToRepair: {type: number}
        meanHoursToRepair: {type: number}
        medianHoursToRepair: {type: number}
        nodeHoursBetween:
          type: number
          description: "Hours in service for each of those."
    FleetReportHitJob:
      description: "A job that was on a node while that had failed."
      type: object
      required: [job, node, cause, at]
      properties:
        at: {type: string, format: date-time}
        cause: {type: string}
        job: {type: string}
        node: {type: string}
    FleetReportLoss:
      description: "The time that one cause, phase, node or part has cost, and the failures that began with it."
      type: object
      required: [name, gpuHours, nodeHours, failures]
      properties:
        failures: {type: integer}
        gpuHours: {type: number}
        name: {type: string}
        nodeHours: {type: number}
    ForeignClaim:
      description: "Something that the scheduler shows on a node, and that Rackmedic did not put there."
      type: object
      required: [owner, kind, blocksJobs, reason]
      properties:
        owner: {$ref: '#/components/schemas/ForeignClaimOwner'}
        kind: {$ref: '#/components/schemas/ForeignClaimKind'}
        blocksJobs: {type: boolean}
        reason: {type: string}
    ForeignClaimKind:
      description: "What it is."
      type: string
      enum: [drain, down, reservation, pending, work]
    ForeignClaimOwner:
      description: "Who put it there. Whatever cannot be told is a person's."
      type: string
      enum: [person, scheduler, tool, gpu-operator]
    Gpu:
      description: "A GPU. Whatever could not be read is absent."
      type: object
      required: [pci, vendor]
      properties:
        pci: {type: string}
        vendor: {type: string}
        model: {type: string}
        arch: {type: string}
        uuid: {type: string}
        serial: {type: string}
        firmware: {type: string}
        index: {type: integer}
        memoryBytes: {type: integer}
        driver: {type: string}
        moduleId: {type: integer, description: "Its place on the baseboard."}
        slot: {type: string, description: "The firmware's name for its PCIe slot."}
    GpuLevel:
      description: "How long the GPU self-test takes."
      type: string
      enum: [quick, thorough]
    Health:
      description: "The verdict on a node."
      type: string
      enum: [healthy, degraded, failed, unknown]
    HistoryEntry:
      description: "One line of a node's story."
      type: object
      required: [node, at, type, summary, jobs]
      properties:
        node: {type: string}
        at: {type: string, format: date-time}
        type: {type: string}
        summary: {type: string}
        finding: {$ref: '#/components/schemas/Finding'}
        repair: {$ref: '#/components/schemas/Repair'}
        test: {$ref: '#/components/schemas/TestResult'}
        jobs:
          type: array
          items: {type: string}
          description: "For a fault, the jobs or pods that were on the node."
        seconds:
          type: integer
          description: "For a return or a quarantine, how long the ladder had kept the node out of service."
    HistoryEntryPage:
      description: "The body of `GET nodes/NAME/history`, newest first."
      type: object
      required: [history]
      properties:
        history: {type: array, items: {$ref: '#/components/schemas/HistoryEntry'}}
        next:
          type: integer
          description: "Pass it as `before` for the next page."
    Hold:
      description: "An operator's \"hands off\"."
      type: object
      required: [author, reason, until]
      properties:
        author: {type: string}
        reason: {type: string}
        until: {type: string, format: date-time}
    HoldView:
      description: "One of a node's holds."
      type: object
      required: [id, author, reason, until, onNode]
      properties:
        id:
          type: string
          description: "The same on every node that one command has put on hold."
        author: {type: string}
        reason: {type: string}
        until: {type: string, format: date-time}
        onNode:
          type: boolean
          description: "Whether it was set on the node itself, and so can be ended only there."
    Incident:
      description: "Many nodes that have failed alike, and what they share."
      type: object
      required: [id, symptom, shared, openedAt]
      properties:
        id: {type: string}
        symptom:
          type: string
          description: "As in `port-down`."
        shared:
          type: string
          description: "As in `switch leaf07`."
        openedAt: {type: string, format: date-time}
    IncidentPage:
      description: "The body of `GET incidents`."
      type: object
      required: [incidents]
      properties:
        incidents: {type: array, items: {$ref: '#/components/schemas/IncidentView'}}
        next: {type: string}
    IncidentView:
      description: "An open incident and its nodes."
      type: object
      required: [incident, nodes]
      properties:
        incident: {$ref: '#/components/schemas/Incident'}
        nodes: {type: array, items: {type: string}}
    Job:
      description: "A Slurm job, or a pod as `NAMESPACE/NAME`."
      type: object
      required: [id]
      properties:
        id: {type: string}
        user: {type: string}
        endsAt:
          type: string
          format: date-time
          description: "Its time limit, if it has one."
        number:
          type: string
          description: "For a task of an array or a part of a heterogeneous job, the id that its node knows."
    JobReport:
      description: "Whether a node is why a job died, hangs or is slow."
      type: object
      required: [job, verdict, summary, runs, suspects, events, notes]
      properties:
        job: {type: string}
        verdict: {$ref: '#/components/schemas/JobReportVerdict'}
        summary: {type: string}
        runs: {type: array, items: {$ref: '#/components/schemas/JobRun'}, description: "Oldest first."}
        suspects: {type: array, items: {$ref: '#/components/schemas/JobReportSuspect'}, description: "The most likely first."}
        events:
          type: array
          items: {$ref: '#/components/schemas/JobReportEvent'}
          description: "What was open or happened on its nodes while it ran, oldest first."
        notes: {type: array, items: {type: string}, description: "What else was seen, and what could not be judged."}
        addresses: {type: array, items: {$ref: '#/components/schemas/JobReportAddresses'}}
        log: {$ref: '#/components/schemas/LogVerdict', description: "Only `rackmedic job --log` adds it."}
    JobReportAddresses:
      description: "How a log may name a node."
      type: object
      required: [node, ips, portsByGuid]
      properties:
        node: {type: string}
        ips: {type: array, items: {type: string}}
        portsByGuid: {type: object, additionalProperties: {type: string}}
    JobReportConfidence:
      description: "How strongly a piece of evidence points to a node. A hint by itself says nothing of the hardware."
      type: string
      enum: [likely, possible, hint]
    JobReportEvent:
      description: "A fault, a flap, an incident or a boot."
      type: object
      required: [node, kind, severity, text]
      properties:
        node: {type: string}
        kind: {$ref: '#/components/schemas/JobReportEventKind'}
        severity: {$ref: '#/components/schemas/Severity'}
        text: {type: string}
        from: {type: string, format: date-time, description: "Absent if it began before the history that is kept."}
        until: {type: string, format: date-time, description: "Absent if it is still open."}
        finding: {$ref: '#/components/schemas/Finding'}
    JobReportEventKind:
      description: "In a gap, reports were lost. An action is Rackmedic's order to requeue or end the job."
      type: string
      enum: [finding, flap, incident, reboot, gap, action]
    JobReportLink:
      description: "Lets someone with no account see one job."
      type: object
      required: [path, until]
      properties:
        path: {type: string, description: "It follows the collector's URL."}
        until: {type: string, format: date-time}
    JobReportSuspect:
      description: "A node, or one of its devices."
      type: object
      required: [node, confidence, evidence]
      properties:
        node: {type: string}
        device: {type: string}
        confidence: {$ref: '#/components/schemas/JobReportConfidence'}
        evidence: {type: array, items: {type: string}}
    JobReportVerdict:
      type: string
      enum: [hardware-fault, hardware-suspected, hung, unknown, no-sign]
    JobRun:
      description: "One run of a Slurm job or a pod. A job that is requeued has several."
      type: object
      required: [id, user, state, nodes, startedAt]
      properties:
        id: {type: string}
        number: {type: string}
        user: {type: string, description: "For a pod, its namespace."}
        state: {$ref: '#/components/schemas/JobRunState'}
        nodes: {type: string, description: "A hostlist."}
        startedAt: {type: string, format: date-time}
        endedAt: {type: string, format: date-time}
    JobRunState:
      description: "A run is `ended` if it was requeued or deleted, or the scheduler forgot it before it was seen to end."
      type: string
      enum: [running, completed, failed, node-failed, out-of-memory, timed-out, cancelled, ended]
    KernelModule:
      description: "The modules that an agent watches and may be told to load, each after those that it needs."
      type: string
      enum: [nvidia, nvidia_uvm, amdgpu, ib_core, mlx4_core, mlx4_ib, mlx5_core, mlx5_ib, efa, rdma_rxe, ib_uverbs, ib_umad, rdma_cm, rdma_ucm, ib_ipoib, nvidia_peermem]
    LinkEnd:
      description: "One port's part in a link test."
      type: object
      required: [device, port]
      properties:
        device: {type: string}
        port: {type: integer}
        server: {type: string}
        serverLid:
          type: integer
          description: "The other end's, on InfiniBand."
    LogVerdict:
      description: "What a job's log says of why the job failed."
      type: object
      required: [blame, summary, next, witnesses]
      properties:
        blame: {$ref: '#/components/schemas/LogVerdictBlame'}
        summary: {type: string}
        next: {type: string}
        cause: {$ref: '#/components/schemas/LogVerdictWitness'}
        witnesses: {type: array, items: {$ref: '#/components/schemas/LogVerdictWitness'}}
    LogVerdictBlame:
      type: string
      enum: [node, job, set-up, nobody, unknown]
    LogVerdictWitness:
      description: "One error, and where it was seen."
      type: object
      required: [line, text]
      properties:
        line: {type: integer}
        text: {type: string}
        host: {type: string}
        rank: {type: integer}
        gpu: {type: integer}
        port: {type: string}
        peer: {type: string}
        file: {type: string}
    Measurements:
      description: "The body of `GET nodes/NAME/measurements`."
      type: object
      required: [gpus, ports]
      properties:
        gpus: {type: array, items: {$ref: '#/components/schemas/MeasurementsOfGpu'}}
        ports: {type: array, items: {$ref: '#/components/schemas/MeasurementsOfPort'}}
    MeasurementsOfGpu:
      description: "A GPU's latest readings. A silent node has none."
      type: object
      required: [pci]
      properties:
        pci: {type: string}
        celsius: {type: number}
        watts: {type: number}
        utilization: {type: number}
        memoryUsedBytes: {type: number}
    MeasurementsOfPort:
      description: "A port's latest tested bandwidth."
      type: object
      required: [port, gbps, rateGbps, test]
      properties:
        port: {type: string}
        gbps:
          type: number
          description: "The lower of write and read."
        rateGbps:
          type: number
          description: "What it was held against."
        test: {$ref: '#/components/schemas/TestResult'}
        peers:
          $ref: '#/components/schemas/MeasurementsSpread'
          description: "The fleet's other ports that were tested at that rate, over the same kind of path."
    MeasurementsSpread:
      description: "Bandwidths in Gb/s. Eight in ten are from `low` to `high`."
      type: object
      required: [count, low, median, high]
      properties:
        count: {type: integer}
        low: {type: number}
        median: {type: number}
        high: {type: number}
    NcclGroup:
      description: "One node's place in an all-reduce across nodes. Each node makes NCCL's id from the first three components, which the collector chooses, so no node tells another where to connect."
      type: object
      required: [root, tcpPort, key, index, nodes]
      properties:
        index:
          type: integer
          description: "This node's place among the nodes, from 0."
        key:
          type: integer
          description: "Keeps the ranks of other groups out."
        nodes: {type: integer}
        root:
          type: string
          description: "The IP address of the first node, at which the others meet it."
        tcpPort: {type: integer}
    NodeFacts:
      type: object
      required: [nvlinks, versions, traits]
      properties:
        gpus:
          type: array
          items: {$ref: '#/components/schemas/Gpu'}
          description: "Those that the host's jobs can use."
        nvlinks:
          type: object
          additionalProperties: {type: integer}
          description: "How many are up, by PCI address, for the GPUs of which that is known."
        ports: {type: array, items: {$ref: '#/components/schemas/Port'}}
        versions: {type: object, additionalProperties: {type: string}}
        modules: {type: array, items: {type: string}}
        traits: {type: object, additionalProperties: {type: string}}
    NodeView:
      description: "A node as the collector knows it. For a node that is not up, this is what it last said."
      type: object
      required: [name, up, health, simulated, lastReport, agentVersion, labels, findings, blindSpots, limitations, gpus, ports, versions, waiting, tests, holds]
      properties:
        name: {type: string}
        up: {type: boolean}
        health: {$ref: '#/components/schemas/Health'}
        simulated: {type: boolean}
        lastReport: {type: string, format: date-time}
        agentVersion: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}
        blindSpots: {type: array, items: {$ref: '#/components/schemas/BlindSpot'}}
        limitations: {type: array, items: {type: string}}
        gpus: {type: array, items: {$ref: '#/components/schemas/Gpu'}}
        ports: {type: array, items: {$ref: '#/components/schemas/Port'}}
        versions: {type: object, additionalProperties: {type: string}}
        hold:
          $ref: '#/components/schemas/Hold'
          description: "The collector's hold that lasts longest, or else the node's own."
        repair: {$ref: '#/components/schemas/Repair'}
        waiting:
          type: array
          items: {$ref: '#/components/schemas/WaitingRepair'}
          description: "The repairs that its faults call for and that are not running, with the reason."
        tests:
          type: array
          items: {$ref: '#/components/schemas/TestResult'}
          description: "The latest result for each device and probe."
        care: {$ref: '#/components/schemas/Care'}
        holds:
          type: array
          items: {$ref: '#/components/schemas/HoldView'}
          description: "All of its holds: the collector's, oldest first, and then the node's own."
        stateId:
          type: string
          description: "Changes with its faults, treatment and holds. Give it with a command to act only on what was shown."
    NodeViewPage:
      description: "The body of `GET nodes`."
      type: object
      required: [nodes]
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/NodeView'}}
        next:
          type: string
          description: "Pass it as `after` for the next page."
    Notification:
      description: "The body of Alertmanager's webhook, version 4, as far as it matters here."
      type: object
      required: [version]
      properties:
        version: {type: string}
        alerts: {type: array, items: {$ref: '#/components/schemas/NotificationAlert'}}
    NotificationAlert:
      description: "One body can mix firing and resolved alerts."
      type: object
      required: [status, startsAt]
      properties:
        status: {$ref: '#/components/schemas/NotificationStatus'}
        labels: {type: object, additionalProperties: {type: string}}
        annotations: {type: object, additionalProperties: {type: string}}
        startsAt: {type: string, format: date-time}
        endsAt:
          type: string
          format: date-time
          description: "In the year 1 while it fires."
    NotificationReceipt:
      description: "The answer: how many alerts came to each end."
      type: object
      required: [firing, resolved, unmapped, unknownNode]
      properties:
        firing: {type: integer}
        resolved: {type: integer}
        unmapped: {type: integer}
        unknownNode: {type: integer}
    NotificationStatus:
      description: "An alert's own state."
      type: string
      enum: [firing, resolved]
    Outcome:
      description: "How a repair ended."
      type: string
      enum: [repaired, failed, unverified, interrupted, refused]
    Overview:
      description: "The body of `GET overview`: the fleet in brief, or what has changed in it."
      type: object
      required: [cursor, whole, nodes, incidents, automation, storeUp, outOfService, mostOut, now, version, caller]
      properties:
        cursor:
          type: string
          description: "Pass it as `since` to get only the nodes that have changed."
        whole:
          type: boolean
          description: "Whether these are all the nodes, so that any other is gone."
        nodes: {type: array, items: {$ref: '#/components/schemas/Tile'}}
        incidents: {type: array, items: {$ref: '#/components/schemas/IncidentView'}}
        automation: {$ref: '#/components/schemas/Switch'}
        schedulerUp:
          type: boolean
          description: "Absent if there is no scheduler."
        storeUp: {type: boolean}
        outOfService: {type: integer}
        mostOut:
          type: integer
          description: "How many nodes treatments may keep out of service."
        now: {type: string, format: date-time}
        version: {type: string}
        grafana:
          type: string
          description: "The address of the site's Grafana."
        caller: {$ref: '#/components/schemas/TokenView'}
        withoutAgent:
          type: string
          description: "A hostlist of the scheduler's nodes that have never had an agent."
        placesLeft:
          type: integer
          description: "How many more nodes that limit allows."
    Part:
      description: "Something in a node that can be replaced. Whatever is not known is absent."
      type: object
      required: [device, kind]
      properties:
        device:
          type: string
          description: "As findings name it."
        firmware: {type: string}
        id:
          type: string
          description: "A GPU's UUID, or a port's GUID."
        kind:
          type: string
          description: "`GPU`, `adapter`, `cable` or `other`."
        model: {type: string}
        place:
          type: string
          description: "Where a technician finds it."
        serial: {type: string}
    PartSwap:
      description: "One part has taken another's place."
      type: object
      required: [old, fitted]
      properties:
        fitted: {$ref: '#/components/schemas/Part'}
        old: {$ref: '#/components/schemas/Part'}
    PolicySettings:
      description: "The settings on which decisions depend. Those that are left out have their defaults."
      type: object
      required: []
      properties:
        values:
          type: object
          additionalProperties: {type: string}
          description: "By key, as in treatments.reboots. A list or a mapping is YAML on one line."
        files:
          type: object
          additionalProperties: {type: string}
          description: "The text of each profile and topology that they name, by the path as it is written."
    Port:
      description: "An RDMA port. Whatever could not be read is absent."
      type: object
      required: [device, port, state]
      properties:
        device: {type: string}
        port: {type: integer}
        state: {type: string}
        physicalState: {type: string}
        rateGbps: {type: number}
        linkLayer: {type: string}
        lid: {type: integer}
        smLid: {type: integer}
        pci: {type: string}
        firmware: {type: string}
        guid: {type: string}
        interfaceUp:
          type: boolean
          description: "For an Ethernet port that is down, whether its network interface is meant to be up."
        rail: {$ref: '#/components/schemas/Rail'}
    Rail:
      description: "The set-up of a port that carries the jobs' traffic between nodes. Whatever could not be read, or does not apply to InfiniBand, is absent."
      type: object
      required: []
      properties:
        interfaceMtu: {type: integer}
        gid: {type: string, description: "The kind of address that its RoCE v2 GID comes from: ipv4, ipv6 or none."}
        gidIndex: {type: integer}
        pcieGeneration: {type: integer}
    Released:
      description: "The answer to `POST releases`."
      type: object
      required: [nodes, ended]
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/NodeView'}}
        ended:
          type: object
          additionalProperties: {type: array, items: {$ref: '#/components/schemas/HoldView'}}
          description: "The holds that it ended, by node."
    Reload:
      description: "How reading the settings again has turned out."
      type: object
      required: [at, author, changed, needRestart]
      properties:
        at: {type: string, format: date-time}
        author: {type: string}
        changed:
          type: array
          items: {type: string}
          description: "The keys, and the files that keys name, whose change is now in force."
        mistake:
          type: string
          description: "Why nothing has changed."
        needRestart:
          type: array
          items: {type: string}
          description: "The keys that have changed and keep their old values until a restart."
    Repair:
      description: "One attempt at a repair, from the order to the verdict."
      type: object
      required: [id, node, action, findings, bootId, epoch, orderedAt, steps, detail]
      properties:
        id: {type: string}
        node: {type: string}
        action: {$ref: '#/components/schemas/Action'}
        findings:
          type: array
          items: {$ref: '#/components/schemas/Finding'}
          description: "What called for it."
        bootId: {type: string}
        epoch: {type: integer}
        orderedAt: {type: string, format: date-time}
        resultAt:
          type: string
          format: date-time
          description: "When the collector learned that the action had ended."
        steps: {type: array, items: {$ref: '#/components/schemas/Step'}}
        outcome:
          $ref: '#/components/schemas/Outcome'
          description: "Absent while the repair is under way."
        endedAt: {type: string, format: date-time}
        detail: {type: string}
        treatment:
          type: string
          description: "The id of the one that it is a step of."
        rollout:
          type: string
          description: "The id of the one that it is a step of. It then uses up no allowance for repairs."
    RepairPage:
      description: "The body of `GET repairs`, newest first."
      type: object
      required: [repairs]
      properties:
        repairs: {type: array, items: {$ref: '#/components/schemas/Repair'}}
        next:
          type: integer
          description: "Pass it as `before` for the next page."
    ReplayReport:
      description: "What a replay found."
      type: object
      required: [from, until, nodes, changedSettings, rebootsNeedApproval, totals, differences, agreed, leftOff, gaps]
      properties:
        from:
          type: string
          format: date-time
          description: "Where the recording begins, if that is later than what was asked for."
        until:
          type: string
          format: date-time
        nodes:
          type: integer
          description: "The most that the fleet had."
        changedSettings:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportChangedSetting'}
        rebootsNeedApproval:
          type: boolean
          description: "Under the settings of the replay."
        totals:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportTotal'}
        differences:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportDifference'}
          description: "Oldest first."
        agreed:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportEvent'}
          description: "The decisions that were the same, oldest first."
        leftOff:
          type: integer
          description: "How many items were too many to list. Each list holds up to 20,000."
        gaps:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportGap'}
    ReplayReportChangedSetting:
      description: "A setting, or a file that one names, which differs from what was in force. A default is left out."
      type: object
      required: [key]
      properties:
        key: {type: string}
        recorded: {type: string}
        replayed: {type: string}
    ReplayReportDifference:
      description: "The first moment in the course of a fault at which the replay decided otherwise."
      type: object
      required: [node, at, did, would, didActs, wouldActs, faults, jobs, afterwards]
      properties:
        node: {type: string}
        at:
          type: string
          format: date-time
        did:
          type: string
          description: "In words, or nothing."
        would:
          type: string
          description: "In words, or nothing."
        didActs:
          type: array
          items: {$ref: '#/components/schemas/DecisionAct'}
        wouldActs:
          type: array
          items: {$ref: '#/components/schemas/DecisionAct'}
        faults:
          type: array
          items: {$ref: '#/components/schemas/FindingKey'}
          description: "Those that were open, worst first."
        jobs:
          type: array
          items: {type: string}
        plan:
          type: string
          description: "What the replay meant to do next."
        waitsFor:
          type: string
          description: "Why the replay did nothing, if it was waiting."
        afterwards:
          type: array
          items: {$ref: '#/components/schemas/ReplayReportEvent'}
          description: "What was really decided later, up to 12 decisions. It is no evidence of what would have been."
        followedAgainAt:
          type: string
          format: date-time
          description: "When the fault was over, and the replay took the node up again."
    ReplayReportEvent:
      description: "One decision."
      type: object
      required: [node, at, act, summary, jobs]
      properties:
        node: {type: string}
        at:
          type: string
          format: date-time
        act: {$ref: '#/components/schemas/DecisionAct'}
        detail:
          type: string
          description: "The name of the action, the kind of the test or the cause of the page."
        summary: {type: string}
        jobs:
          type: array
          items: {type: string}
    ReplayReportGap:
      description: "A time of which the replay can say nothing."
      type: object
      required: [from, reason]
      properties:
        from:
          type: string
          format: date-time
        until:
          type: string
          format: date-time
          description: "Absent if it lasts to the end."
        node:
          type: string
          description: "Absent if it concerns the whole fleet."
        reason: {type: string}
    ReplayReportTotal:
      description: "On how many nodes one kind of thing was decided."
      type: object
      required: [act, did, would, planned]
      properties:
        act: {$ref: '#/components/schemas/DecisionAct'}
        did: {type: integer}
        would:
          type: integer
          description: "Up to and including the differences."
        planned:
          type: integer
          description: "The further nodes on which it was a later step of the plan at a difference."
    ReplayRequest:
      description: "Asks for a replay. Without settings, those of the collector are used."
      type: object
      required: [since]
      properties:
        since:
          type: string
          description: "A duration before now such as 30d, a day in UTC, or a moment in ISO 8601."
        until:
          type: string
          description: "The same."
        nodes:
          type: string
          description: "A hostlist of the nodes to report on."
        with: {$ref: '#/components/schemas/PolicySettings'}
    RequestAcceptance:
      description: "Accepts faults by their kinds, devices or titles. With none, all that the nodes have now is normal."
      type: object
      required: [nodes]
      properties:
        nodes: {type: string}
        faults:
          type: array
          items: {type: string}
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestAcknowledgement:
      description: "Says that nodes wait for a part."
      type: object
      required: [nodes, reason]
      properties:
        nodes: {type: string}
        reason: {type: string}
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestApproval:
      description: "Approves what waits for it on a node or a hostlist; with a plan's id, only if that is still the plan."
      type: object
      required: [node]
      properties:
        node: {type: string}
        plan: {type: string}
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestDrain:
      description: "Takes nodes out of service until an operator returns them."
      type: object
      required: [nodes, reason]
      properties:
        nodes: {type: string}
        reason: {type: string}
        stateId: {type: string}
    RequestNewHold:
      description: "Puts nodes on hold for a duration such as `2h`."
      type: object
      required: [nodes, reason, duration]
      properties:
        nodes: {type: string}
        reason: {type: string}
        duration: {type: string}
    RequestNewRepair:
      description: "Orders one repair. Without targets, they are what is at fault."
      type: object
      required: [nodes, action]
      properties:
        nodes: {type: string}
        action: {$ref: '#/components/schemas/ActionType'}
        targets: {type: array, items: {type: string}}
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestNewTicket:
      description: "Records a vendor's ticket for a node. Without devices, it is for those that are at fault."
      type: object
      required: [node, number]
      properties:
        devices: {type: array, items: {type: string}}
        node: {type: string}
        number: {type: string}
        stateId: {type: string}
    RequestNewToken:
      description: "Asks for a token."
      type: object
      required: [name, role]
      properties:
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
    RequestNodes:
      description: "Names nodes by a hostlist."
      type: object
      required: [nodes]
      properties:
        nodes: {type: string}
    RequestRejection:
      description: "Declines what is proposed."
      type: object
      required: [nodes]
      properties:
        nodes: {type: string}
        plan:
          type: string
          description: "The plan's id. The answer is 409 if the plan has changed or been approved since."
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestRelease:
      description: "Ends the caller's latest hold, or a hold that has been the node's only one, unless it says which."
      type: object
      required: [nodes]
      properties:
        nodes: {type: string}
        hold:
          type: string
          description: "The id of the hold to end, whoever set it. The answer is 409 if a node does not have it."
        all:
          type: boolean
          description: "Whether to end everyone's holds."
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestReturn:
      description: "Brings nodes back into service."
      type: object
      required: [nodes]
      properties:
        nodes: {type: string}
        untested: {type: boolean}
        stateId:
          type: string
          description: "The node's `stateId` as it was shown. The answer is 409 if the node has changed since."
    RequestSwitching:
      description: "Stops or resumes all automation."
      type: object
      required: [stopped]
      properties:
        stopped: {type: boolean}
        reason: {type: string}
        since:
          type: string
          format: date-time
          description: "To resume only the stop that was shown, its `since`. The answer is 409 after a later stop."
    Rma:
      description: "The body of `GET nodes/NAME/rma`: what a vendor asks before it replaces a part."
      type: object
      required: [node, at, versions, parts, inventory, faults, history]
      properties:
        at: {type: string, format: date-time}
        captureAt:
          type: string
          format: date-time
          description: "When the capture was taken that the bundle holds."
        faults:
          type: array
          items: {$ref: '#/components/schemas/Finding'}
          description: "Those that are open, or that the node was taken out for."
        history:
          type: array
          items: {$ref: '#/components/schemas/HistoryEntry'}
          description: "Its faults, repairs, tests and replacements, newest first."
        inventory:
          type: array
          items: {$ref: '#/components/schemas/Part'}
          description: "Every GPU, adapter and cable, as last seen."
        node: {type: string}
        parts:
          type: array
          items: {$ref: '#/components/schemas/Part'}
          description: "Those in question."
        product: {type: string}
        serial: {type: string}
        ticket: {$ref: '#/components/schemas/Ticket'}
        verdict:
          type: string
          description: "Why Rackmedic has given up on it."
        versions: {type: object, additionalProperties: {type: string}}
    RmaBundle:
      description: "The body of `GET nodes/NAME/rma/bundle`, with the archive in Base64."
      type: object
      required: [rma, zip]
      properties:
        rma: {$ref: '#/components/schemas/Rma'}
        zip: {type: string}
    RmaPage:
      description: "The body of `GET rmas`, longest wait first."
      type: object
      required: [waiting]
      properties:
        waiting: {type: array, items: {$ref: '#/components/schemas/RmaWaiting'}}
    RmaWaiting:
      description: "A node that waits for a part."
      type: object
      required: [node, since, parts, reason]
      properties:
        node: {type: string}
        parts: {type: array, items: {$ref: '#/components/schemas/Part'}}
        reason: {type: string}
        since:
          type: string
          format: date-time
          description: "When it went into quarantine."
        ticket: {type: string}
    Role:
      description: "What a token is good for."
      type: string
      enum: [admin, viewer, alerts, join, node, node-join]
    Rollout:
      description: "Nodes that are upgraded a few at a time."
      type: object
      required: [summary, request, members]
      properties:
        members: {type: array, items: {$ref: '#/components/schemas/RolloutMember'}}
        request: {$ref: '#/components/schemas/RolloutRequest'}
        resumedAt:
          type: string
          format: date-time
          description: "When it last went on after a halt. A node that failed before that is tried again."
        summary: {$ref: '#/components/schemas/RolloutSummary'}
    RolloutChange:
      description: "The body of `POST rollouts/ID`."
      type: object
      required: [verb]
      properties:
        verb: {$ref: '#/components/schemas/RolloutVerb'}
    RolloutCounts:
      description: "How many nodes have each status."
      type: object
      required: [waiting, draining, upgrading, done, failed, leftOut]
      properties:
        done: {type: integer}
        draining: {type: integer}
        failed: {type: integer}
        leftOut: {type: integer}
        upgrading: {type: integer}
        waiting: {type: integer}
    RolloutMember:
      description: "One of its nodes."
      type: object
      required: [node, status, detail]
      properties:
        detail: {type: string}
        node: {type: string}
        status: {$ref: '#/components/schemas/RolloutStatus'}
    RolloutPage:
      description: "The body of `GET rollouts`, newest first."
      type: object
      required: [rollouts]
      properties:
        rollouts: {type: array, items: {$ref: '#/components/schemas/RolloutSummary'}}
    RolloutRequest:
      description: "The body of `POST rollouts`. Durations are written as in `30m`."
      type: object
      required: [nodes]
      properties:
        allowedFailures:
          type: integer
          description: "How many other nodes may fail before it halts."
        atOnce:
          type: integer
          description: "How many nodes may be out of service for it, as far as the fleet's limit allows."
        canaries:
          type: integer
          description: "How many nodes must have passed before the others begin."
        canaryFor:
          type: string
          description: "For how long those must then stay well in service."
        deadline:
          type: string
          description: "After which the script is killed."
        dryRun:
          type: boolean
          description: "Whether only to return the plan."
        nodes: {type: string}
        profile:
          type: string
          description: "The text of one that each node must meet afterwards."
        reboot: {type: boolean}
        script:
          type: string
          description: "The name of a file in each node's `/etc/rackmedic/scripts`."
        timeZone:
          type: string
          description: "The window's, as in `Europe/Berlin`; UTC if absent."
        window:
          type: string
          description: "When nodes may begin, as in `Sat,Sun 22:00-06:00`."
    RolloutState:
      description: "Whether more nodes are to begin."
      type: string
      enum: [planned, running, paused, halted, cancelled, finished]
    RolloutStatus:
      description: "Where one node stands."
      type: string
      enum: [waiting, draining, upgrading, done, failed, left-out]
    RolloutSummary:
      description: "A rollout in brief."
      type: object
      required: [id, nodes, steps, pace, author, state, note, startedAt, counts]
      properties:
        author: {type: string}
        counts: {$ref: '#/components/schemas/RolloutCounts'}
        endedAt: {type: string, format: date-time}
        id: {type: string}
        nodes:
          type: string
          description: "A hostlist."
        note:
          type: string
          description: "Why no further node begins now, or how it ended."
        pace:
          type: string
          description: "How many nodes go at once and when, in words."
        startedAt: {type: string, format: date-time}
        state: {$ref: '#/components/schemas/RolloutState'}
        steps:
          type: string
          description: "What is done to each node, in words."
    RolloutVerb:
      description: "What an operator can do to a rollout that has not ended."
      type: string
      enum: [pause, resume, cancel]
    SavedCapture:
      description: "The evidence that was saved before a reboot."
      type: object
      required: [node, takenAt, zip]
      properties:
        node: {type: string}
        takenAt: {type: string, format: date-time}
        zip:
          type: string
          description: "The archive, in Base64."
    Service:
      description: "The daemons that an agent may be told to start."
      type: string
      enum: [nvidia-fabricmanager, nvidia-persistenced]
    SettingsView:
      description: "The body of `GET settings`."
      type: object
      required: [automation, overrides, receivers]
      properties:
        automation: {$ref: '#/components/schemas/Automation'}
        lastReload:
          $ref: '#/components/schemas/Reload'
          description: "Absent until this collector has been told to reload."
        overrides:
          type: integer
          description: "How many rules give some nodes or actions another level."
        receivers: {type: array, items: {$ref: '#/components/schemas/SettingsViewReceiver'}}
    SettingsViewReceiver:
      description: "One of those to whom notices go. Its address is a secret."
      type: object
      required: [name, format, events]
      properties:
        events: {type: array, items: {type: string}}
        format: {type: string}
        lastSentAt: {type: string, format: date-time}
        name: {type: string}
        problem:
          type: string
          description: "Why the last try has failed."
    SettingsViewTested:
      description: "The answer to `POST notices/tests`: why a receiver did not take the message, by its name."
      type: object
      required: [receivers, problems]
      properties:
        problems: {type: object, additionalProperties: {type: string}}
        receivers: {type: array, items: {type: string}}
    Severity:
      description: "How bad a finding is, mildest first."
      type: string
      enum: [info, degraded, failed]
    Standing:
      description: "A node as its scheduler sees it."
      type: object
      required: [known, drainedByUs, idle, jobs, power, operands]
      properties:
        known:
          type: boolean
          description: "False if the scheduler has no such node."
        drainedByUs:
          type: boolean
          description: "Whether our own drain or cordon is in force."
        admitsJobs:
          type: boolean
          description: "Present, and true, if it can be given jobs although someone else has a hand in it."
        foreign:
          type: string
          description: "The reason of `claim`."
        idle:
          type: boolean
          description: "Whether nothing is running or finishing on it."
        jobs: {type: array, items: {$ref: '#/components/schemas/Job'}}
        power: {$ref: '#/components/schemas/StandingPower'}
        operands: {$ref: '#/components/schemas/StandingOperands'}
        gpusOffered:
          type: integer
          description: "How many GPUs Kubernetes would give out."
        claim: {$ref: '#/components/schemas/ForeignClaim'}
        unresponsive:
          type: boolean
          description: "Present, and true, if the scheduler has lost touch with the node."
    StandingOperands:
      description: "The GPU Operator's pods, which keep the GPUs open."
      type: string
      enum: [none, running, pausing, paused]
    StandingPower:
      description: "What the scheduler itself has done to the node's power."
      type: string
      enum: ['on', 'off', booting]
    Step:
      description: "One program or system call that a repair made."
      type: object
      required: [command, output]
      properties:
        command: {type: string}
        exitCode: {type: integer}
        output: {type: string}
    SuccessRate:
      description: "How one action has fared."
      type: object
      required: [action, repaired, attempts, refused]
      properties:
        action: {type: string}
        repaired: {type: integer}
        attempts: {type: integer}
        refused: {type: integer}
        rate:
          type: number
          description: "Cured over all attempts that ran and could be judged; absent if none did."
    SuccessRatePage:
      description: "The body of `GET success-rates`."
      type: object
      required: [since, actions]
      properties:
        since: {type: string, format: date-time}
        actions: {type: array, items: {$ref: '#/components/schemas/SuccessRate'}}
    Summons:
      description: "Why a node needs a person."
      type: object
      required: [cause, reason, fault, evidence, tried]
      properties:
        cause: {type: string}
        reason: {type: string}
        fault:
          type: string
          description: "The title of the worst finding behind it; empty if there is none."
        evidence: {type: string}
        tried:
          type: array
          items: {type: string}
          description: "The repairs that have run for it, oldest first."
    Switch:
      description: "The one switch that stops all automation, as `GET automation` shows it."
      type: object
      required: [stopped]
      properties:
        stopped: {type: boolean}
        author:
          type: string
          description: "Who last moved it."
        reason: {type: string}
        since: {type: string, format: date-time}
        level:
          $ref: '#/components/schemas/Automation'
          description: "What may be done while it runs; only in the answers of `automation`."
        overrides:
          type: integer
          description: "There too: how many rules give some nodes or actions another level."
    TestKind:
      description: "What is put to the test."
      type: string
      enum: [link, gpu, probe, burn, copies, nccl, profile, cabling, health]
    TestRequest:
      description: "The body of `POST tests`."
      type: object
      required: [kind, nodes]
      properties:
        kind: {$ref: '#/components/schemas/TestRequestKind'}
        nodes:
          type: string
          description: "A hostlist."
        partner:
          type: string
          description: "For a link test: the node to test against first."
        devices:
          type: array
          items: {type: string}
          description: "Ports or GPUs; none means all."
        soak:
          type: string
          description: "For a link test: a duration for which traffic stays on each cable."
        level: {$ref: '#/components/schemas/GpuLevel'}
        memoryShare:
          type: number
          description: "For a GPU test: the share of free memory to test."
        probe: {type: string}
        also:
          type: array
          items: {$ref: '#/components/schemas/TestRequestKind'}
          description: "For a GPU test: copies or a burn, to follow on the nodes that pass."
        cables:
          type: array
          items: {$ref: '#/components/schemas/TestRequestPlannedCable'}
          description: "For an acceptance: the cabling plan."
        duration:
          type: string
          description: "For a burn or an acceptance: for how long the GPUs are burnt."
        profile:
          type: string
          description: "For NCCL or an acceptance: a profile's text, beside those that the nodes have."
    TestRequestKind:
      description: "A link test ties up as few nodes as it can; a fabric test pairs the nodes with each other."
      type: string
      enum: [link, fabric, gpu, probe, burn, copies, nccl, acceptance]
    TestRequestPlannedCable:
      description: "Where one port's cable should end."
      type: object
      required: [node, port, switchName]
      properties:
        node: {type: string}
        port: {type: string}
        switchName:
          type: string
          description: "The switch's name or GUID."
        switchPort: {type: integer}
    TestResult:
      description: "What one test showed of one device."
      type: object
      required: [test, device, verdict, summary, figures, facts]
      properties:
        test: {type: string}
        device:
          type: string
          description: "A port such as `mlx5_0/1`, a GPU's PCI address or a probe's name."
        verdict: {$ref: '#/components/schemas/TestVerdict'}
        summary: {type: string}
        figures: {type: object, additionalProperties: {type: number}}
        facts: {type: object, additionalProperties: {type: string}}
        at:
          type: string
          format: date-time
          description: "When it ended, once that has been recorded."
        trend:
          $ref: '#/components/schemas/Trend'
          description: "Present in a node's latest results."
    TestRun:
      description: "A test as far as it has come."
      type: object
      required: [id, request, author, startedAt, total, activity, results]
      properties:
        id: {type: string}
        request: {$ref: '#/components/schemas/TestRequest'}
        author: {type: string}
        startedAt: {type: string, format: date-time}
        total:
          type: integer
          description: "How many results there will be, as far as that is known."
        activity:
          type: array
          items: {type: string}
          description: "What is running or being waited for."
        results: {type: array, items: {$ref: '#/components/schemas/TestRunEntry'}}
        verdict:
          $ref: '#/components/schemas/TestVerdict'
          description: "Absent until the run has ended."
    TestRunEntry:
      description: "One result, and whose it is."
      type: object
      required: [node, result]
      properties:
        node: {type: string}
        result: {$ref: '#/components/schemas/TestResult'}
    TestVerdict:
      description: "How a test came out, mildest first."
      type: string
      enum: [passed, unknown, doubtful, failed]
    Ticket:
      description: "A case with the vendor."
      type: object
      required: [number, author, at, parts]
      properties:
        at: {type: string, format: date-time}
        author: {type: string}
        number: {type: string}
        parts:
          type: array
          items: {$ref: '#/components/schemas/Part'}
          description: "Those that it is for, as they were when it was recorded."
    Tile:
      description: "A node in brief, as the fleet's map and lists need it. Nothing in it changes with time alone."
      type: object
      required: [name, up, health, status, simulated, statuses, faults, holds]
      properties:
        name: {type: string}
        rack:
          type: string
          description: "Its `rack` label, or else its switch or block in Slurm's topology."
        up: {type: boolean}
        health: {$ref: '#/components/schemas/Health'}
        status: {type: string}
        simulated: {type: boolean}
        fault:
          type: string
          description: "The title of its worst fault."
        waitsFor:
          type: string
          description: "What holds up its treatment or a repair."
        since:
          type: string
          format: date-time
          description: "When its treatment's phase began, or else when it fell silent."
        summons: {$ref: '#/components/schemas/Summons'}
        proposal: {$ref: '#/components/schemas/TileProposal'}
        hold:
          $ref: '#/components/schemas/Hold'
          description: "The collector's hold that lasts longest, or else the node's own."
        foreign:
          type: string
          description: "Someone else's drain, cordon or reservation."
        statuses:
          type: array
          items: {type: string}
          description: "All that apply, beginning with `status`."
        faults:
          type: array
          items: {type: string}
          description: "The titles of all its faults, worst first."
        holds:
          type: array
          items: {$ref: '#/components/schemas/HoldView'}
          description: "All of its holds: the collector's, oldest first, and then the node's own."
        guard:
          type: string
          description: "The word for `waitsFor`."
        stateId:
          type: string
          description: "Changes with its faults, treatment and holds. Give it with a command to act only on what was shown."
    TileProposal:
      description: "What an approval would set going."
      type: object
      required: [plan, steps, inIncident, paused]
      properties:
        plan:
          type: string
          description: "The id by which to approve just this."
        steps: {type: string}
        inIncident:
          type: boolean
          description: "Whether it is for an incident's faults, which should be fixed at their cause."
        paused:
          type: boolean
          description: "Whether it cannot begin yet, even if it is approved."
    TokenView:
      description: "A token."
      type: object
      required: [name, role, createdAt]
      properties:
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        createdAt: {type: string, format: date-time}
        token:
          type: string
          description: "The secret, shown only in the answer that creates it."
    TokenViewPage:
      description: "The body of `GET tokens`."
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: '#/components/schemas/TokenView'}}
        next: {type: string}
    Treatment:
      description: "One passage through a ladder: drain, repair, test, probation, and back in service or quarantine."
      type: object
      required: [id, ladder, evidence, drains, steps, tests, phase, openedAt, since, next, testsPassed, unproven, tried, heldSinceOrder, ran]
      properties:
        id: {type: string}
        ladder: {type: string}
        evidence:
          type: array
          items: {$ref: '#/components/schemas/Finding'}
          description: "The findings that called for it."
        drains:
          type: boolean
          description: "Whether it takes the node out of service."
        steps:
          type: array
          items: {$ref: '#/components/schemas/Action'}
          description: "The repairs, cheapest first."
        tests:
          type: array
          items: {$ref: '#/components/schemas/TestKind'}
          description: "What must pass after a repair."
        phase: {$ref: '#/components/schemas/TreatmentPhase'}
        openedAt: {type: string, format: date-time}
        since:
          type: string
          format: date-time
          description: "When the phase began."
        next:
          type: integer
          description: "The place of the next step among them."
        attempt:
          $ref: '#/components/schemas/Repair'
          description: "A step that has run and is not yet judged."
        testsPassed:
          type: integer
          description: "How many of the tests that step has passed."
        unproven:
          type: boolean
          description: "Whether a test or a relapse has shown a fault that readings may not."
        tried:
          type: array
          items: {type: string}
          description: "What has happened so far, in words."
        orderedBy:
          type: string
          description: "The operator, if one ordered it."
        heldSinceOrder:
          type: boolean
          description: "Whether a hold was placed after that, which the order does not override."
        approved:
          type: string
          description: "The id of the plan that an operator approved."
        verdict:
          type: string
          description: "Why it is in quarantine, or was before an operator's order."
        testState: {$ref: '#/components/schemas/TreatmentTestState'}
        acknowledgedBy:
          type: string
          description: "The operator who has said that it waits for a part."
        ran:
          type: array
          items: {$ref: '#/components/schemas/ActionType'}
          description: "The kinds of repair that have been tried for it."
        drainedByHand:
          type: boolean
          description: "Present, and true, if that operator used `drain` and named no part."
    TreatmentPhase:
      description: "Where it stands."
      type: string
      enum: [proposed, draining, repairing, testing, probation, returning, quarantined, given-up]
    TreatmentTestState:
      description: "Whether the node must pass its tests even if no step runs, as after a crash."
      type: string
      enum: [not-due, due, passed, waived]
    Trend:
      description: "One device's speeds in its tests, oldest first. The first few stay for good, so that a slow decline shows too."
      type: object
      required: [of, speeds]
      properties:
        of:
          type: string
          description: "The part and the conditions that they were measured under. Others start a new trend."
        speeds: {type: array, items: {type: number}}
    Wait:
      description: "Why a treatment is not moving."
      type: object
      required: [guard, reason, needsPerson]
      properties:
        guard:
          type: string
          description: "A word from a closed set, fit for a metric's label."
        reason: {type: string}
        plan:
          type: string
          description: "If it needs an approval, the id to approve. That is so during a stop too."
        needsPerson:
          type: boolean
          description: "Whether it will stay so until someone acts."
    WaitingRepair:
      description: "A repair that a guard holds back."
      type: object
      required: [action, guard, reason]
      properties:
        action: {$ref: '#/components/schemas/Action'}
        guard:
          type: string
          description: "A word from a closed set, fit for a metric's label."
        reason: {type: string}
        plan:
          type: string
          description: "Names the action with its present evidence, if it waits for an approval."
