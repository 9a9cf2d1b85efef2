/** IPMI and Redfish behind one interface, and the jobs that check and switch a node's power. */
@NullMarked
package io.rackmedic.collector.bmc;

import org.jspecify.annotations.NullMarked;
