/** AMD GPUs and Hygon DCUs, from sysfs and the KFD topology. ROCm is not needed. */
@NullMarked
package io.rackmedic.agent.amd;

import org.jspecify.annotations.NullMarked;
