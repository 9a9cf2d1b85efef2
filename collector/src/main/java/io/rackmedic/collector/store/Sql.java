package io.rackmedic.collector.store;

import io.rackmedic.core.json.MalformedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One connection, opened again after any error, with statements that take only parameters. */
final class Sql implements AutoCloseable {
  private static final Duration USUAL_DEADLINE = Duration.ofSeconds(12);
  private static final int ROWS_AT_ONCE = 200;

  /** Reads the row that a result set is on. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException, MalformedException;
  }

  private final DataSource source;
  private final Duration deadline;
  private final Map<String, PreparedStatement> updates = new HashMap<>();
  private @Nullable Connection connection;

  Sql(DataSource source) {
    this(source, USUAL_DEADLINE);
  }

  /** The deadline is for a server that has gone quiet. */
  Sql(DataSource source, Duration deadline) {
    this.source = source;
    this.deadline = deadline;
  }

  <T> List<T> query(String sql, Row<T> reader, Object... parameters) {
    var all = new ArrayList<T>();
    scan(sql, reader, all::add, parameters);
    return all;
  }

  <T> Optional<T> first(String sql, Row<T> reader, Object... parameters) {
    return query(sql, reader, parameters).stream().findFirst();
  }

  /** Within a transaction, the rows are never all in memory. */
  <T> void scan(String sql, Row<T> reader, Consumer<T> each, Object... parameters) {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      statement.setFetchSize(ROWS_AT_ONCE);
      try (ResultSet rows = bind(statement, Arrays.asList(parameters)).executeQuery()) {
        while (rows.next()) {
          each.accept(reader.read(rows));
        }
      }
    } catch (SQLException | MalformedException e) {
      throw failed(e);
    }
  }

  int update(String sql, @Nullable Object... parameters) {
    try {
      return bind(prepared(sql), Arrays.asList(parameters)).executeUpdate();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Runs a statement for each list of parameters, without waiting for each answer. */
  void updateAll(String sql, Stream<? extends List<?>> rows) {
    try {
      for (Iterator<? extends List<?>> rest = rows.iterator(); rest.hasNext(); ) {
        PreparedStatement statement = prepared(sql);
        for (int row = 0; row < ROWS_AT_ONCE && rest.hasNext(); row++) {
          bind(statement, rest.next()).addBatch();
        }
        statement.executeBatch();
      }
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  void transaction(Runnable work) {
    try {
      connection().setAutoCommit(false);
      work.run();
      connection().commit();
      connection().setAutoCommit(true);
    } catch (SQLException | RuntimeException e) {
      throw failed(e);
    }
  }

  /** All that the work reads is of one moment. */
  void snapshot(Runnable work) {
    try {
      connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    } catch (SQLException e) {
      throw failed(e);
    }
    transaction(work);
  }

  boolean isPostgres() {
    try {
      return connection().getMetaData().getDatabaseProductName().equals("PostgreSQL");
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private PreparedStatement prepared(String sql) throws SQLException {
    PreparedStatement statement = updates.get(sql);
    if (statement == null) {
      statement = connection().prepareStatement(sql);
      updates.put(sql, statement);
    }
    return statement;
  }

  /** PostgreSQL refuses a NUL in any text. */
  private static PreparedStatement bind(PreparedStatement statement, List<?> parameters)
      throws SQLException {
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(i + 1, value instanceof String text ? text.replace('\0', '?') : value);
    }
    return statement;
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = source.getConnection();
      connection.setNetworkTimeout(Runnable::run, (int) deadline.toMillis());
    }
    return connection;
  }

  /** Closing rolls back whatever was begun. */
  private StoreException failed(Exception cause) {
    close();
    return StoreException.of(cause);
  }

  @Override
  public void close() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      // It is being given up in any case.
    }
    updates.clear();
    connection = null;
  }
}
