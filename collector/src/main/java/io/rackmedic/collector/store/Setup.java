package io.rackmedic.collector.store;

import io.rackmedic.core.api.Role;
import java.util.List;
import javax.sql.DataSource;

/** How far a first start has got in a database. Each stage is committed before the next begins. */
public enum Setup {
  NOTHING,
  TABLES,
  /** A collector has taken an epoch. */
  LED,
  JOIN_TOKEN,
  /** It has an admin token, and the last of those cannot be revoked. */
  COMPLETE;

  /** Changes nothing, and needs no schema. */
  public static Setup of(DataSource source) {
    try (var sql = new Sql(source)) {
      if (!Schema.hasTable(sql, "tokens") || !Schema.hasTable(sql, "collector")) {
        return NOTHING;
      }
      List<String> roles = sql.query("SELECT DISTINCT role FROM tokens", row -> row.getString(1));
      if (!roles.isEmpty()) {
        return roles.contains(Role.ADMIN.word()) ? COMPLETE : JOIN_TOKEN;
      }
      return sql.query("SELECT 1 FROM collector WHERE epoch > 0", _ -> true).isEmpty()
          ? TABLES
          : LED;
    }
  }
}
