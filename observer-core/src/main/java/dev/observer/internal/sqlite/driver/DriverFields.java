package dev.observer.internal.sqlite.driver;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import org.sqlite.core.CorePreparedStatement;

/** Finds the fields of the driver's prepared statement that JDBC gives no way to. */
final class DriverFields {

    private DriverFields() {}

    /** Null where this version of the driver lacks the field, or closes it to us. */
    static @Nullable Field find(String name, Class<?> type) {
        Field field = ReflectionUtils.findField(CorePreparedStatement.class, name, type);
        return field != null && field.trySetAccessible() ? field : null;
    }
}
