package dev.observer.autoconfigure;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Looks at what the beans ask to be given, without creating any. */
final class InjectionPoints {

    private InjectionPoints() {}

    /** Whether a bean asks for this DataSource by a class, which a proxy of its interfaces would not satisfy. */
    static boolean askForClassOf(DataSource dataSource, ListableBeanFactory beans) {
        return Arrays.stream(beans.getBeanDefinitionNames())
                .map(name -> beans.getType(name, false))
                .filter(Objects::nonNull)
                .filter(type -> !type.isInstance(dataSource))
                .flatMap(type -> askedFor(ClassUtils.getUserClass(type)).stream())
                .anyMatch(type -> !type.isInterface() && type != Object.class && type.isInstance(dataSource));
    }

    private static List<Class<?>> askedFor(Class<?> bean) {
        List<Class<?>> types = new ArrayList<>();
        Consumer<Executable> parameters = code -> types.addAll(List.of(code.getParameterTypes()));
        try {
            Arrays.stream(bean.getDeclaredConstructors()).forEach(parameters);
            ReflectionUtils.doWithMethods(
                    bean,
                    parameters::accept,
                    method -> method.isAnnotationPresent(Bean.class) || method.isAnnotationPresent(Autowired.class));
            ReflectionUtils.doWithFields(
                    bean, field -> types.add(field.getType()), field -> field.getAnnotations().length > 0);
            return types;
        } catch (IllegalStateException | LinkageError namesAbsentClasses) {
            return types;
        }
    }
}
