package io.rackmedic.collector.store;

import io.rackmedic.core.json.MalformedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One connection, opened again after any error, with statements that take only parameters. */
final class Sql implements AutoCloseable {
  private static final int DEADLINE_SECONDS = 10;

  /** Reads the row that a result set is on. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException, MalformedException;
  }

  private final DataSource source;
  private @Nullable Connection connection;

  Sql(DataSource source) {
    this.source = source;
  }

  <T> List<T> query(String sql, Row<T> reader, Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet rows = statement.executeQuery()) {
      var all = new ArrayList<T>();
      while (rows.next()) {
        all.add(reader.read(rows));
      }
      return all;
    } catch (SQLException | MalformedException e) {
      throw failed(e);
    }
  }

  int update(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      return statement.executeUpdate();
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

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = connection().prepareStatement(sql);
    statement.setQueryTimeout(DEADLINE_SECONDS);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = source.getConnection();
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
    connection = null;
  }
}
