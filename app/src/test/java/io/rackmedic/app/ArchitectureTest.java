package io.rackmedic.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Query;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.time.Clock;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.rackmedic");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.rackmedic.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void noLibrarysInternalsAreUsed() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal..", "..impl..", "sun..")
        .check(MAIN);
  }

  @Test
  void onlyTheTreatmentMachineChangesAPhase() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(TreatmentMachine.class)
        .should()
        .callMethod(TreatmentState.class, "after", Transition.class, Repair.class, Instant.class)
        .check(MAIN);
  }

  @Test
  void coreAndPolicyDoNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAnyPackage("io.rackmedic.core..", "..collector.policy..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..", "java.sql..", "java.net..", "java.nio.channels..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, Path.class)
        .check(MAIN);
    noClasses()
        .that()
        .resideInAPackage("..collector.policy..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, System.class)
        .check(MAIN);
  }

  @Test
  void onlyTheHostPackageTouchesTheMachine() {
    noClasses()
        .that()
        .resideInAnyPackage("io.rackmedic.agent..", "io.rackmedic.simulator..")
        .and()
        .resideOutsideOfPackages("..agent.host..", "..agent.command..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, ProcessBuilder.class, Linker.class)
        .check(MAIN);
  }

  @Test
  void aRealAgentUsesNothingSimulated() {
    noClasses()
        .that()
        .resideInAPackage("io.rackmedic.agent..")
        .and()
        .resideOutsideOfPackage("..agent.simulated..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..agent.simulated..")
        .check(MAIN);
  }

  @Test
  void nothingOnThePollingPathCanStartAProcess() {
    noClasses()
        .that()
        .resideInAPackage("io.rackmedic.agent..")
        .and()
        .resideOutsideOfPackages("..agent.host..", "..agent.repair..", "..agent.probe..")
        .should()
        .callMethod(HostControl.class, "run", String.class, List.class, Duration.class)
        .orShould()
        .callMethod(HostControl.class, "start", Launch.class)
        .check(MAIN);
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(Ipmitool|LinkTools)")
        .should()
        .callMethod(HostControl.class, "query", Query.class, BooleanSupplier.class)
        .check(MAIN);
    noClasses()
        .that()
        .resideOutsideOfPackages("..agent.run..", "..agent.local..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(BmcReader|CableReader)")
        .check(MAIN);
  }
}
