package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.document.AcceptancePage;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import io.vertx.core.Future;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.Function;

/** The routes that read acceptances, as they were last stored. */
record AcceptanceRoutes(HistoryReader archive, SerialWorker archiveThread) {
  void mount(Router api) {
    api.get("/acceptance-tests")
        .handler(request ->
            Replies.later(
                request,
                archiveThread.ask(() ->
                    new AcceptanceReport.Page(
                        archive.operations().latest(OperationTable.Kind.ACCEPTANCE)))));
    api.get("/acceptance-tests/:id")
        .handler(
            request -> answer(request, "application/json", report -> Json.write(report) + "\n"));
    api.get("/acceptance-tests/:id/report")
        .handler(request -> answer(request, "text/html; charset=utf-8", AcceptancePage::render));
  }

  private void answer(
      RoutingContext request, String type, Function<AcceptanceReport, String> writer) {
    String id = requireNonNull(request.pathParam("id"));
    Future<Optional<String>> written =
        archiveThread.ask(
            () -> archive.operations().find(OperationTable.Kind.ACCEPTANCE, id).map(writer));
    Replies.found(
        request,
        written,
        text -> Replies.asJson(request).putHeader("Content-Type", type).end(text),
        "There is no acceptance '"
            + Texts.clip(id, 100)
            + "'. See 'rackmedic test acceptance --list'.");
  }
}
