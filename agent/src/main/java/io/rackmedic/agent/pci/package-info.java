/** The PCI bus, which knows of hardware even when its driver does not. */
@NullMarked
package io.rackmedic.agent.pci;

import org.jspecify.annotations.NullMarked;
