package io.rackmedic.app;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.util.Map;

/** Holds one thread of another JVM still, as a call that never returns would, until closed. */
record Debugger(VirtualMachine machine) implements AutoCloseable {
  static final String JAVA_OPTION =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";

  static Debugger suspend(Program program, String threadName) throws Exception {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.name().equals("com.sun.jdi.SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(program.awaitOutput("dt_socket at address: (\\d+)").group(1));
    VirtualMachine machine = connector.attach(arguments);
    ThreadReference thread =
        machine.allThreads().stream()
            .filter(each -> each.name().equals(threadName))
            .findFirst()
            .orElseThrow();
    thread.suspend();
    // Not while it holds a lock that others need, such as that of its queue.
    while (thread.status() != ThreadReference.THREAD_STATUS_WAIT) {
      thread.resume();
      thread.suspend();
    }
    return new Debugger(machine);
  }

  @Override
  public void close() {
    machine.dispose();
  }
}
