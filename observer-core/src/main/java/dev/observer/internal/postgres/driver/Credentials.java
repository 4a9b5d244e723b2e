package dev.observer.internal.postgres.driver;

import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeansException;
import org.springframework.beans.PropertyAccessorFactory;

/** Finds out what a pool would log in with at present. Pools share no interface for that. */
final class Credentials {

    private Credentials() {}

    /** The driver's properties, with the {@code user} and {@code password} of the outermost DataSource that shows them. */
    static Properties of(DataSource pool) {
        Properties properties = new Properties();
        Properties login = new Properties();
        for (Object source = pool;
                source != null;
                source = first(
                        source, DataSource.class, "dataSource", "targetDataSource", "resolvedDefaultDataSource")) {
            Properties more =
                    first(source, Properties.class, "dataSourceProperties", "connectionProperties", "dbProperties");
            if (more != null) {
                more.forEach((name, value) -> properties.setProperty(name.toString(), value.toString()));
            }
            // Hikari may ask a provider. Tomcat's pool gives a placeholder for the password, unlike its configuration.
            Object holder = first(source, Object.class, "credentialsProvider", "poolProperties");
            holder = holder != null ? holder : source;
            Object pair = first(holder, Object.class, "credentials");
            copy(pair != null ? pair : holder, login);
        }
        properties.putAll(login);
        return properties;
    }

    private static void copy(Object holder, Properties properties) {
        String user = first(holder, String.class, "username", "user");
        String password = first(holder, String.class, "password");
        if (user != null && !user.isEmpty()) {
            properties.putIfAbsent("user", user);
        }
        if (password != null) {
            properties.putIfAbsent("password", password);
        }
    }

    private static <T> @Nullable T first(Object bean, Class<T> type, String... names) {
        BeanWrapper wrapper = PropertyAccessorFactory.forBeanPropertyAccess(bean);
        for (String name : names) {
            try {
                Object value = wrapper.isReadableProperty(name) ? wrapper.getPropertyValue(name) : null;
                if (type.isInstance(value)) {
                    return type.cast(value);
                }
            } catch (BeansException withheld) {
                // Some pools refuse to show a password.
                return null;
            }
        }
        return null;
    }
}
