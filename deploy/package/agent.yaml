# The agent's settings, which "rackmedic check" also reads.
tokenFile: /etc/rackmedic/join.token

# collector: head01:9478

# To refuse every repair on this node, whatever the collector says:
# automation: observe

# To have Slurm's prolog turn jobs away from a broken GPU, even with no collector:
# rejectJobs: true
