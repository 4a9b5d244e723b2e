package dev.observer.internal.hibernate;

import dev.observer.internal.binding.RowValues;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Runs Hibernate's extractors on a row's values, with no session and no connection. */
final class Extraction {

    /** An interval in PostgreSQL's default style. Hibernate's {@code Duration} has no months. */
    private static final Pattern INTERVAL =
            Pattern.compile("(?:([+-]?\\d+) days? ?)?(?:([+-]?)(\\d+):(\\d\\d):([\\d.]+))?");

    private final WrapperOptions options;
    private final boolean postgres;
    private final boolean mysql;

    Extraction(SessionFactoryImplementor factory) {
        this.options = withoutSession(factory);
        this.postgres = factory.getJdbcServices().getDialect() instanceof PostgreSQLDialect;
        this.mysql = factory.getJdbcServices().getDialect() instanceof MySQLDialect;
    }

    /** The factory's own options throw when asked for a session, which every {@code UserType} is handed and few use. */
    private static WrapperOptions withoutSession(SessionFactoryImplementor factory) {
        WrapperOptions own = factory.getWrapperOptions();
        return (WrapperOptions) Proxy.newProxyInstance(
                WrapperOptions.class.getClassLoader(),
                new Class<?>[] {WrapperOptions.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getSession" -> null;
                    case "getLobCreator" -> factory.getJdbcServices().getLobCreator(null);
                    default -> ReflectionUtils.invokeMethod(method, own, arguments);
                });
    }

    boolean isLargeObject(JdbcMapping type) {
        return postgres && type.getJdbcType().isLob();
    }

    @Nullable
    Object extract(JdbcMapping type, RowValues row, int position) throws SQLException {
        if (type.getJdbcType().getDefaultSqlTypeCode() == SqlTypes.INTERVAL_SECOND
                && row.valueArray()[position] instanceof String text) {
            // Hibernate has the database or the driver take an interval apart.
            return type.getJdbcJavaType().wrap(interval(text), options);
        }
        return type.getJdbcValueExtractor().extract(ValueResultSet.of(row, position, mysql), 1, options);
    }

    private static Duration interval(String text) {
        Matcher parts = INTERVAL.matcher(text);
        Assert.isTrue(parts.matches(), "not an interval of days and seconds");
        Duration days = Duration.ofDays(parts.group(1) == null ? 0 : Long.parseLong(parts.group(1)));
        return parts.group(3) == null
                ? days
                : days.plus(Duration.parse(
                        parts.group(2) + "PT" + parts.group(3) + "H" + parts.group(4) + "M" + parts.group(5) + "S"));
    }
}
