package io.rackmedic.collector.store;

import static java.util.function.Predicate.not;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.sqlite.SQLiteErrorCode;

/** Looks for damage in an SQLite file, and changes nothing in it. */
public final class Integrity {
  private static final String BAD_JSON = "NOT json_valid(document)";

  /**
   * A long value ends on a page of its own that has no structure, so SQLite's check passes it when
   * it is zeroed. No text that we store has a zero byte, and gzip ends with its content's length.
   */
  private static final Map<String, String> DAMAGED_ROWS =
      Map.of(
          "nodes",
          BAD_JSON,
          "history",
          BAD_JSON,
          "repairs",
          BAD_JSON,
          "operations",
          BAD_JSON,
          "job_runs",
          BAD_JSON,
          "controls",
          "instr(CAST(document AS BLOB), x'00') > 0",
          "captures",
          "instr(CAST(zip AS BLOB), x'00') > 0",
          "recording",
          "length(content) > 100 AND substr(content, -4) = zeroblob(4)");

  /** Nearly all of a large file. They are only looked back at, and no decision rests on them. */
  private static final Set<String> ARCHIVES =
      Set.of("history", "job_history", "captures", "recording", "job_runs");

  private Integrity() {}

  /** What is wrong with it, if anything. One that is missing or empty has no damage. */
  public static Optional<String> damage(Path file) throws IOException {
    return damage(file, sql -> structure(sql, "1").or(() -> values(sql, tables(sql))));
  }

  /** The same without the archives, which is quick. */
  public static Optional<String> damageOutsideArchives(Path file) throws IOException {
    return damage(
        file,
        sql -> {
          List<String> tables = tables(sql).stream().filter(not(ARCHIVES::contains)).toList();
          return tables.stream()
              .flatMap(table -> structure(sql, table).stream())
              .findFirst()
              .or(() -> values(sql, tables));
        });
  }

  private static Optional<String> damage(Path file, Function<Sql, Optional<String>> check)
      throws IOException {
    if (Database.isBlank(file)) {
      return Optional.empty();
    }
    try (var sql = new Sql(Database.forReading(file))) {
      // SQLite may fill up a last page with zeros. If there is a log, that can still hold the page.
      int pageBytes = sql.query("PRAGMA page_size", row -> row.getInt(1)).getFirst();
      if (Files.size(file) % pageBytes != 0 && !Database.hasLog(file)) {
        return Optional.of("it is cut short, or is no SQLite file");
      }
      return check.apply(sql);
    } catch (StoreException e) {
      if (e.getCause() instanceof SQLException cause && meansDamage(cause)) {
        return Optional.of(Texts.reason(cause));
      }
      throw e;
    }
  }

  private static boolean meansDamage(SQLException error) {
    return List.of(SQLiteErrorCode.SQLITE_CORRUPT.code, SQLiteErrorCode.SQLITE_NOTADB.code)
        .contains(error.getErrorCode() & 0xff);
  }

  /** The scope is a table, or for the whole file the number of errors at which to stop. */
  private static Optional<String> structure(Sql sql, String scope) {
    return sql.query("PRAGMA quick_check(" + scope + ")", row -> row.getString(1)).stream()
        .filter(answer -> !answer.equals("ok"))
        .findFirst()
        .map(answer -> "SQLite's check says: " + answer.lines().toList().getLast());
  }

  /** A newer release may store other values, and is refused for being newer. */
  private static List<String> tables(Sql sql) {
    int version = Schema.hasTable(sql, Schema.VERSIONS) ? Schema.versionOf(sql) : 0;
    return Schema.tablesOf(version > Schema.latest() ? 0 : version);
  }

  private static Optional<String> values(Sql sql, List<String> tables) {
    return tables.stream()
        .filter(table ->
            DAMAGED_ROWS.containsKey(table)
                && !sql.query(
                        "SELECT 1 FROM " + table + " WHERE " + DAMAGED_ROWS.get(table) + " LIMIT 1",
                        _ -> true)
                    .isEmpty())
        .findFirst()
        .map(table -> "a row of its table '" + table + "' is not as it was written");
  }
}
