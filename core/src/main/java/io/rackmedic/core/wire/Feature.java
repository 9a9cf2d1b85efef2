package io.rackmedic.core.wire;

import io.rackmedic.core.text.Word;

/** What an agent says that it can do, where older agents of the same protocol cannot. */
public enum Feature implements Word {
  /** It gives each fault's status, and forgets just the faults that an operator accepts. */
  FAULT_STATUS
}
