package io.rackmedic.core.testing;

/**
 * One node's place in an all-reduce across nodes. Each node makes NCCL's id from the first three
 * components, which the collector chooses, so no node tells another where to connect.
 *
 * @param root the IP address of the first node, at which the others meet it
 * @param key keeps the ranks of other groups out
 * @param index this node's place among the nodes, from 0
 */
public record NcclGroup(String root, int tcpPort, long key, int index, int nodes) {
  public static final int MAX_NODES = 64;

  public NcclGroup {
    if (!LinkEnd.isAddress(root)
        || tcpPort < 1024
        || tcpPort > 65_535
        || nodes < 2
        || nodes > MAX_NODES
        || index < 0
        || index >= nodes) {
      throw new IllegalArgumentException("that is not a place in an all-reduce");
    }
  }
}
