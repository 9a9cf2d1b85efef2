# The collector's settings.
data: /var/lib/rackmedic/collector

# observe only shows what it would do. assist makes harmless repairs, and asks before a drain.
# contain, which we recommend, also drains a failed node at once and asks before repairing it. auto does not ask.
automation: assist

# Without one, a drain keeps no job away:
# scheduler: slurm
