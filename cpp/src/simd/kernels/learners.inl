constexpr LearnerKernels make_learner_kernels() { return {}; }
