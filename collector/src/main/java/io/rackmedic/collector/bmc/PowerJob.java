package io.rackmedic.collector.bmc;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.MachineIdentity;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one request, a few calls at a time, so that no thread waits for a BMC's state to
 * follow. Once it has sent the one "off", it goes on to "on" without the policy or the database.
 */
public final class PowerJob {
  /** For this long the policy's reasons hold, as they do for an agent's order. */
  private static final Duration OFF_SENT_WITHIN = Duration.ofMinutes(1);

  /** How long a BMC has to follow a command. */
  private static final Duration FOLLOWS_WITHIN = Duration.ofMinutes(2);

  /** For the GPUs and adapters to lose their power too. */
  private static final Duration STAYS_OFF = Duration.ofSeconds(10);

  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(3);
  private static final Duration BETWEEN_ONS = Duration.ofSeconds(30);
  private static final Logger LOG = Logger.getLogger(PowerJob.class.getName());

  /** The system that is this node's, on its BMC. */
  private record Target(Bmc bmc, Bmc.ManagedSystem system) {}

  /** The BMC has answered, and must not be used. */
  private static final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    Refusal(String why) {
      super(why);
    }
  }

  private final String node;
  private final BmcRequest request;
  private final PowerControl control;
  private final Clock clock;
  private final Duration decidedAt;
  private final List<Step> steps = new ArrayList<>();
  private volatile boolean cancelled;
  private Consumer<BmcAnswer> listener = _ -> {};
  private @Nullable Target target;
  private @Nullable Duration offSentAt;
  private @Nullable Duration seenOffAt;
  private @Nullable Duration onSentAt;
  private Duration givesUpAt = Duration.ZERO;

  /** Make it when the policy decides. */
  public PowerJob(String node, BmcRequest request, PowerControl control, Clock clock) {
    this.node = node;
    this.request = request;
    this.control = control;
    this.clock = clock;
    this.decidedAt = clock.monotonic();
  }

  /** The listener hears once, on the job's thread. */
  public void start(Consumer<BmcAnswer> whenEnded) {
    listener = whenEnded;
    switch (request.kind()) {
      case CHECK -> control.checks().after(Duration.ZERO, guarded(this::check));
      case CYCLE -> control.switches().after(Duration.ZERO, guarded(this::cycle));
      case RESTORE -> control.switches().after(Duration.ZERO, guarded(this::beginToWatch));
    }
  }

  /** It switches nothing more, unless it has itself switched the machine off. */
  public void cancel() {
    cancelled = true;
  }

  private void check() {
    findRunning().ifPresent(_ -> end(BmcAnswer.Status.CONFIRMED, ""));
  }

  private void cycle() {
    findRunning()
        .ifPresent(found -> {
          if (control.leadership().ask() != PowerControl.Standing.LEADS) {
            end(BmcAnswer.Status.UNAVAILABLE, "this collector cannot tell that it still leads");
          } else if (cancelled || hasPassed(decidedAt, OFF_SENT_WITHIN)) {
            end(BmcAnswer.Status.UNAVAILABLE, "the order had expired before it could be sent");
          } else {
            target = found;
            offSentAt = clock.monotonic();
            send(found, false);
            beginToWatch();
          }
        });
  }

  /** Ends the job unless the BMC is this machine's, and can switch it off. */
  private Optional<Target> findRunning() {
    try {
      Target found = find();
      if (found.system().power() != Bmc.Power.ON) {
        throw new Refusal("its BMC does not show it as on, so someone may have switched it off");
      }
      if (found.system().control() == null) {
        throw new Refusal("its BMC offers no way to force it off and switch it on");
      }
      return Optional.of(found);
    } catch (Refusal e) {
      end(BmcAnswer.Status.REFUSED, Texts.reason(e));
    } catch (IOException e) {
      end(BmcAnswer.Status.UNAVAILABLE, Texts.reason(e));
    }
    return Optional.empty();
  }

  /** A UUID counts for more than a serial number, which the sleds of one chassis may share. */
  private Target find() throws IOException {
    Bmc bmc;
    List<Bmc.ManagedSystem> all;
    try {
      bmc = control.bmcs().apply(node);
    } catch (BadInputException e) {
      throw new IOException(e.getMessage(), null);
    }
    try {
      all = bmc.systems();
    } catch (IOException e) {
      throw new IOException("the BMC at " + bmc.address() + " failed: " + Texts.reason(e), null);
    }
    MachineIdentity identity = request.identity();
    List<Bmc.ManagedSystem> its = all.stream().filter(it -> identity.hasUuid(it.uuid())).toList();
    its = its.isEmpty() ? all.stream().filter(it -> identity.hasSerial(it.serial())).toList() : its;
    if (its.size() != 1) {
      String shown = all.stream().map(PowerJob::describe).collect(joining("; "));
      throw new Refusal(
          "the BMC at %s could not be confirmed as this machine's. It has %s, and %s the node's"
              .formatted(
                  bmc.address(),
                  Texts.clip(shown, 300),
                  its.isEmpty() ? "none of that is known to be" : "more than one of them is like"));
    }
    return new Target(bmc, its.getFirst());
  }

  private static String describe(Bmc.ManagedSystem system) {
    return (system.uuid().isBlank() ? "no UUID" : "the UUID " + system.uuid())
        + " with "
        + (system.serial().isBlank() ? "no serial number" : "the serial number " + system.serial());
  }

  private void beginToWatch() {
    givesUpAt = clock.monotonic().plus(FOLLOWS_WITHIN);
    watch();
  }

  /** A BMC that has taken an "off" can show "on" for a while yet, so that alone ends nothing. */
  private void watch() {
    Bmc.Power power = Bmc.Power.CHANGING;
    String problem = "its BMC has not shown it as on again";
    try {
      Target found = target == null ? find() : target;
      target = found;
      power = found.bmc().power(found.system());
      if (power == Bmc.Power.OFF && !switchOnIfDue(found)) {
        end(BmcAnswer.Status.MAY_BE_OFF, "this collector may no longer switch it on");
        return;
      }
    } catch (IOException e) {
      problem = Texts.reason(e);
    }
    if (power == Bmc.Power.ON && seenOffAt != null) {
      end(BmcAnswer.Status.CYCLED, "");
    } else if (clock.monotonic().compareTo(givesUpAt) < 0 && (!cancelled || offSentAt != null)) {
      control.switches().after(BETWEEN_LOOKS, guarded(this::watch));
    } else if (power == Bmc.Power.ON) {
      end(BmcAnswer.Status.STAYED_ON, "");
    } else {
      end(BmcAnswer.Status.MAY_BE_OFF, problem);
    }
  }

  /** Returns false if that is not for this job to do. */
  private boolean switchOnIfDue(Target found) {
    if (seenOffAt == null) {
      seenOffAt = clock.monotonic();
      givesUpAt = seenOffAt.plus(FOLLOWS_WITHIN);
    }
    if (!hasPassed(seenOffAt, STAYS_OFF)
        || (onSentAt != null && !hasPassed(onSentAt, BETWEEN_ONS))) {
      return true;
    }
    // If its own "off" came late, the next leader has stopped looking, and only it can undo that.
    boolean ownOff = offSentAt != null && !hasPassed(offSentAt, FOLLOWS_WITHIN.multipliedBy(2));
    if (!ownOff && (cancelled || control.leadership().ask() == PowerControl.Standing.REPLACED)) {
      return false;
    }
    onSentAt = clock.monotonic();
    send(found, true);
    return true;
  }

  /** An error does not say that nothing will happen, so the state is watched either way. */
  private void send(Target found, boolean on) {
    String command = "power " + (on ? "on" : "off") + " at " + found.bmc().address();
    try {
      if (found.system().control() == null) {
        throw new IOException("the BMC offers no way to do that");
      }
      found.bmc().switchPower(found.system(), on);
      steps.add(new Step(command, 0, ""));
    } catch (IOException e) {
      steps.add(new Step(command, 1, Texts.reason(e)));
    }
  }

  private boolean hasPassed(Duration since, Duration time) {
    return clock.monotonic().minus(since).compareTo(time) >= 0;
  }

  private void end(BmcAnswer.Status status, String detail) {
    listener.accept(new BmcAnswer(status, detail, List.copyOf(steps)));
  }

  /** With no answer, the policy asks again after a while. */
  private Runnable guarded(Runnable work) {
    return () -> {
      try {
        work.run();
      } catch (RuntimeException e) {
        LOG.log(Level.SEVERE, "Internal error with the BMC of " + node, e);
        if (offSentAt != null) {
          end(BmcAnswer.Status.MAY_BE_OFF, "an internal error stopped the power cycle");
        }
      }
    };
  }
}
