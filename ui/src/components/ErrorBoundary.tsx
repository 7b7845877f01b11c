import { Component, type ReactNode } from "react";
import { ErrorNote } from "./Status";

interface ErrorBoundaryProps {
  children: ReactNode;
  /** Drawn above the error, so that a part which has lost its own header keeps a way out. */
  header?: ReactNode;
}

/** Keeps a fault in one part from blanking the window. */
export class ErrorBoundary extends Component<ErrorBoundaryProps, { error: unknown }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (error === null) return this.props.children;
    return (
      <>
        {this.props.header}
        <ErrorNote error={error} onRetry={() => this.setState({ error: null })} className="m-auto p-4" />
      </>
    );
  }
}
