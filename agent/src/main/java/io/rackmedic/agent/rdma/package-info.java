/** RDMA adapters and ports: InfiniBand, RoCE and their kin. */
@NullMarked
package io.rackmedic.agent.rdma;

import org.jspecify.annotations.NullMarked;
