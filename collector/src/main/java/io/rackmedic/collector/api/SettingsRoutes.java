package io.rackmedic.collector.api;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.notice.Notices;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.api.SettingsView;
import io.vertx.ext.web.Router;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The routes that show and reload the settings, and try the receivers of notices.
 *
 * @param reloader takes the author, and blocks
 */
public record SettingsRoutes(
    FleetView fleetView,
    Notices notices,
    Supplier<Optional<Reload>> lastReload,
    Function<String, Reload> reloader,
    SerialWorker thread) {

  void mount(Router api) {
    api.get("/settings").handler(request -> Replies.json(request, view()));
    api.post("/reloads")
        .handler(Authorizer::adminsOnly)
        .handler(request -> {
          String author = Authorizer.author(request);
          Replies.later(request, thread.ask(() -> reloader.apply(author)));
        });
    api.post("/notices/tests")
        .handler(Authorizer::adminsOnly)
        .handler(request -> {
          String author = Authorizer.author(request);
          List<String> names = notices.view().stream().map(SettingsView.Receiver::name).toList();
          Replies.later(
              request, thread.ask(() -> new SettingsView.Tested(names, notices.test(author))));
        });
  }

  private SettingsView view() {
    Site site = fleetView.summary().site();
    return new SettingsView(
        site.automation(), site.overrides().size(), lastReload.get().orElse(null), notices.view());
  }
}
