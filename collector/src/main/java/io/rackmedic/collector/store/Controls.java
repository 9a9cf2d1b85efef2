package io.rackmedic.collector.store;

import io.rackmedic.core.json.Json;
import java.util.Optional;
import javax.sql.DataSource;

/** The named texts that are kept for the whole fleet. */
public final class Controls {
  static final String AUTOMATION = "automation";
  static final String CLOCK = "clock";

  /** Followed by the name of a receiver of notices. */
  static final String TOLD = "told ";

  private static final String AUTHORITY = "authority";

  private Controls() {}

  /** The certificate authority's key and certificate, in a shared database or a backup. */
  public static Optional<String> authority(DataSource source) {
    try (var sql = new Sql(source)) {
      return sql.first(
          "SELECT document FROM controls WHERE name = ?", row -> row.getString(1), AUTHORITY);
    }
  }

  /** Of two collectors that start together, the first one's stands. */
  public static void offerAuthority(DataSource source, String pem) {
    try (var sql = new Sql(source)) {
      offerAuthority(sql, pem);
    }
  }

  static void offerAuthority(Sql sql, String pem) {
    sql.update(
        "INSERT INTO controls (name, document) VALUES (?, ?) ON CONFLICT DO NOTHING",
        AUTHORITY,
        pem);
  }

  static <T> Optional<T> find(Sql sql, String name, Class<T> type) {
    return sql.first(
        "SELECT document FROM controls WHERE name = ?",
        row -> Json.read(row.getString(1), type),
        name);
  }

  static void put(Sql sql, String name, String document) {
    sql.update(
        "INSERT INTO controls (name, document) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET"
            + " document = excluded.document",
        name,
        document);
  }
}
