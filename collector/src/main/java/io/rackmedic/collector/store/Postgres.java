package io.rackmedic.collector.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.UnavailableException;
import io.rackmedic.runtime.settings.TextFiles;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A PostgreSQL database that collectors share.
 *
 * @param place the servers, the database and any parameters, as in {@code db1:5432/rackmedic}
 * @param passwordFile null to leave it to {@code ~/.pgpass}, a certificate or trust
 */
public record Postgres(@Nullable String user, String place, @Nullable Path passwordFile) {
  private static final String EXAMPLE = "postgresql://rackmedic@db1:5432/rackmedic";
  private static final int LOGIN_SECONDS = 5;
  private static final Pattern FORM =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:([\\w.$-]+)@)?([^@/?\\s]+/[^/?\\s]+(?:\\?\\S*)?)");
  private static final Pattern PASSWORD = Pattern.compile("(?is)//[^/@]*:[^?]*@|password=");

  /** A collector that stalls in a transaction must not keep its locks. */
  private static final String DEADLINES =
      "SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '5s'";

  /** Sets them once it has connected, because PgBouncer refuses them among the start-up options. */
  private static final class SourceWithDeadlines extends PGSimpleDataSource {
    private static final long serialVersionUID = 1;

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password)
        throws SQLException {
      Connection connection = super.getConnection(user, password);
      try (Statement statement = connection.createStatement()) {
        connection.setNetworkTimeout(Runnable::run, LOGIN_SECONDS * 1000);
        statement.execute(DEADLINES);
        return connection;
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
  }

  /** No complaint repeats the text, which may hold a password. */
  public static Postgres parse(String text) {
    if (PASSWORD.matcher(text).find()) {
      throw new BadInputException(
          "other users could read a password that is in the URL. Put it in a file, and name that as"
              + " 'databasePasswordFile'.");
    }
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()
        || !new org.postgresql.Driver().acceptsURL("jdbc:postgresql://" + form.group(2))) {
      throw new BadInputException("that is not a URL such as " + EXAMPLE + ".");
    }
    return new Postgres(form.group(1), form.group(2), null);
  }

  public Postgres withPasswordIn(@Nullable Path file) {
    return new Postgres(user, place, file);
  }

  /** Brings the schema up to date, and returns connections on which every call has a deadline. */
  public DataSource open() {
    var _ = openForCopying();
    return configure(new SourceWithDeadlines());
  }

  public DataSource openForCopying() {
    DataSource source = asItIs();
    Schema.migrate(source, toString());
    return source;
  }

  /** Fails unless the server answers, and can keep what we write. */
  public DataSource asItIs() {
    PGSimpleDataSource source = configure(new PGSimpleDataSource());
    try (var sql = new Sql(source);
        var second = new Sql(source)) {
      if (serverProcess(sql) == serverProcess(second)) {
        throw new BadInputException(
            this
                + " is behind a pooler that shares one session among its clients, so the"
                + " collector's deadlines would be lost. Set pool_mode=session for this database.");
      }
      List<String> settings =
          sql.query(
                  "SELECT current_setting('server_encoding'),"
                      + " current_setting('synchronous_commit')",
                  row -> List.of(row.getString(1), row.getString(2)))
              .getFirst();
      if (!List.of("UTF8", "SQL_ASCII").contains(settings.getFirst())) {
        throw new BadInputException(
            this
                + " has the encoding "
                + settings.getFirst()
                + ", which cannot hold all that nodes say. Create it with ENCODING 'UTF8'.");
      }
      if (settings.getLast().equals("off")) {
        throw new BadInputException(
            this
                + " has synchronous_commit off, so it could forget a repair that has been made."
                + " Switch it on for this database.");
      }
      return source;
    } catch (StoreException e) {
      throw new UnavailableException(
          "Cannot use " + this + ": " + Texts.reason(e).replaceFirst("\\.$", "") + ".", e);
    }
  }

  private static int serverProcess(Sql sql) {
    return sql.query("SELECT pg_backend_pid()", row -> row.getInt(1)).getFirst();
  }

  private PGSimpleDataSource configure(PGSimpleDataSource source) {
    source.setUrl("jdbc:postgresql://" + place);
    if (user != null) {
      source.setUser(user);
    }
    if (passwordFile != null) {
      source.setPassword(
          TextFiles.read(passwordFile, "the database's password").lines().findFirst().orElse(""));
    }
    source.setApplicationName("rackmedic");
    source.setProperty(PGProperty.TARGET_SERVER_TYPE, "primary");
    source.setConnectTimeout(2);
    source.setLoginTimeout(LOGIN_SECONDS);
    source.setTcpKeepAlive(true);
    return source;
  }

  @Override
  public String toString() {
    return "postgresql://" + (user == null ? "" : user + "@") + place.replaceFirst("\\?.*", "");
  }
}
