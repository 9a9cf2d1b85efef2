package io.rackmedic.app;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.ChangeListener;
import io.rackmedic.agent.host.Host;
import java.nio.file.Path;
import java.util.Set;

/** Prints what the kernel announces to an agent, until it is killed. It only listens. */
final class ChangePrinter implements ChangeListener {
  public static void main(String[] arguments) throws InterruptedException {
    Host.at(Path.of("/")).files().follow(new ChangePrinter());
    Thread.currentThread().join();
  }

  @Override
  public void following(Set<Change> changes, boolean followed) {
    changes.forEach(change -> System.out.println((followed ? "following " : "lost ") + change));
  }

  @Override
  public void changed(Change change) {
    System.out.println("changed " + change);
  }
}
