package io.rackmedic.agent.command;

import io.rackmedic.agent.run.AgentProcess;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Settings;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Reads the agent's settings again. One thread uses it. */
final class AgentReloader implements Runnable {
  private static final Logger LOG = Logger.getLogger(AgentReloader.class.getName());
  private static final String AUTHOR = "SIGHUP";

  private final Supplier<Settings> source;
  private final AgentProcess agent;
  private Settings inForce;

  AgentReloader(Settings first, Supplier<Settings> source, AgentProcess agent) {
    this.inForce = first;
    this.source = source;
    this.agent = agent;
  }

  @Override
  public void run() {
    Reload result;
    try {
      Settings.Reloaded reloaded = inForce.reloading(source.get(), AgentSettings::canChange);
      if (!reloaded.changed().isEmpty()) {
        agent.reconfigure(AgentSettings.config(reloaded.inForce()));
      }
      inForce = reloaded.inForce();
      result =
          new Reload(Clock.SYSTEM.now(), AUTHOR, reloaded.changed(), reloaded.needRestart(), null);
    } catch (BadInputException e) {
      result = Reload.refused(Clock.SYSTEM.now(), AUTHOR, String.valueOf(e.getMessage()));
    } catch (AgentProcess.RestartFailedException e) {
      LOG.log(Level.SEVERE, "Cannot start again after a reload, so the agent exits", e);
      // A live process would keep systemd from restarting it. No agent is left to close.
      Runtime.getRuntime().halt(1);
      return;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    LOG.log(result.isWhole() ? Level.INFO : Level.WARNING, "Reload: " + result.describe());
    agent.note(result);
  }
}
