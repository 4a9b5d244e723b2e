package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.ValueClass;
import dev.observer.internal.support.ConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.Order;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** An annotated method of a bean. The bean is looked up at each call, so none is created early. */
final class BeanMethod {
    private static final Log LOG = LogFactory.getLog(BeanMethod.class);

    private final BeanFactory beans;
    private final String beanName;
    private final Class<?> beanClass;
    private final Method method;
    private final @Nullable Class<?> inlinedParameter;
    private volatile @Nullable Synchronous last;

    /** A bean, and the way to call it without {@code @Async}. */
    private record Synchronous(Object bean, Object callee) {}

    BeanMethod(BeanFactory beans, String beanName, Class<?> beanClass, Method method) {
        this.beanClass = beanClass;
        this.beans = beans;
        this.beanName = beanName;
        this.method = method;
        KotlinFunctions.requireLibraries(method);
        this.inlinedParameter = KotlinFunctions.inlinedParameter(method);
    }

    BeanFactory beans() {
        return beans;
    }

    String beanName() {
        return beanName;
    }

    Method method() {
        return method;
    }

    int parameterCount() {
        return KotlinFunctions.parameterCount(method);
    }

    /** The first parameter's type, with what the bean's class says of a superclass's variables. */
    ResolvableType parameter() {
        return inlinedParameter != null
                ? ResolvableType.forClass(inlinedParameter)
                : ResolvableType.forType(
                        GenericTypeResolver.resolveType(method.getGenericParameterTypes()[0], beanClass));
    }

    <A extends Annotation> A annotation(Class<A> type) {
        return requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, type));
    }

    int order() {
        Order order = AnnotatedElementUtils.findMergedAnnotation(method, Order.class);
        return order == null ? Ordered.LOWEST_PRECEDENCE : order.value();
    }

    /** Fails now rather than at the first call, and warns of a method that will not run as it is written. */
    void requireInvocable(boolean durable) {
        Class<?> beanType = beans.getType(beanName);
        if (beanType != null) {
            invocable(beanType);
        }
        ReturnValues.requireSupported(method, method.getReturnType(), durable);
        if (!durable || !isAsync(beanType == null ? method.getDeclaringClass() : beanType)) {
            return;
        }
        String origin = "Listener method " + ChangeListenerMethod.describe(method);
        if (!AsyncAdvice.isWoven(method, beans)) {
            LOG.warn(origin
                    + " is durable, so it runs on its consumer's own thread in spite of @Async, which would hide its failures."
                    + " Remove @Async from it.");
        } else if (method.getReturnType() == void.class) {
            throw new ConfigurationException(
                    origin
                            + " is durable, but AspectJ has woven @Async into it, so an event would count as handled even if it failed.",
                    "Remove @Async from it, or have it return a CompletableFuture.");
        }
    }

    private boolean isAsync(Class<?> beanType) {
        return AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(method.getDeclaringClass(), Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanType, Async.class);
    }

    /** A durable call returns only when the work is done, and throws if that failed, since a cursor moves after it. */
    void invoke(boolean durable, Object... arguments) {
        Object bean = beans.getBean(beanName);
        Object callee = durable ? synchronous(bean) : bean;
        Method invocable = invocable(callee.getClass());
        @Nullable Object[] passed = arguments.clone();
        if (inlinedParameter != null) {
            passed[0] = requireNonNull(ValueClass.of(inlinedParameter)).unwrap(arguments[0]);
        }
        Object returned = KotlinDetector.isSuspendingFunction(method)
                ? Coroutines.call(invocable, callee, passed)
                : ReflectionUtils.invokeMethod(invocable, callee, passed);
        ReturnValues.await(method, returned, durable);
    }

    @SuppressWarnings("ReferenceEquality")
    private Object synchronous(Object bean) {
        // A scoped proxy has no advice of the application's: the bean that it stands for just now has.
        Object advised = bean instanceof ScopedObject scoped ? scoped.getTargetObject() : bean;
        Synchronous known = last;
        if (known == null || known.bean() != advised) {
            known = new Synchronous(advised, AsyncAdvice.without(advised));
            last = known;
        }
        return known.callee();
    }

    private Method invocable(Class<?> beanType) {
        try {
            Method invocable = AopUtils.selectInvocableMethod(method, beanType);
            ReflectionUtils.makeAccessible(invocable);
            return invocable;
        } catch (IllegalStateException unreachable) {
            throw new ConfigurationException(
                    "Listener method " + ChangeListenerMethod.describe(method)
                            + " cannot be called through the proxy of bean \"" + beanName + "\".",
                    "Make the method non-private, and declare it in the bean's interface if the proxy has only that.",
                    unreachable);
        }
    }
}
