"""The ideas that run through the course, each with the exercises and written answers that turn on it."""

from mdcourse.catalogue import bundled_names

IDEAS = {
    "Coding and describing incomplete data": """
        observed_mean missing_shares code_cell count_patterns is_monotone complete_shares bin_bounds four_zeros
        audit""",
    "MCAR, MAR and MNAR, and what the data can tell of them": """
        draw_mask name_mechanism logistic_mask intercept_for stratified_mean missingness_t three_trials tested_mar
        deletion_shift mask_posterior heckman_paper""",
    "A best guess is not an observation": """
        join_gaps fill_with_means fill_from_line fill_with_scatter hospital best_guesses filled_table average_segment
        midpoint_moments imputed_variances methods_section""",
    "Writing down the observed-data likelihood": """
        normal_loglik survey_loglik row_probability counts_loglik split_survey mean_loglik zip_loglik table_loglik
        weibull_loglik interval_loglik lifetime_loglik row_log_density selection_loglik binned_loglik weibull_hazard
        em_loglik bic_loglik_a bic_loglik_b""",
    "Maximising a likelihood directly": """
        table_mle ml_mean mean_mle weibull_mle fit_weibull ml_correlation least_squares robust_slope bic_maxima""",
    "The E step: expectations given what was seen": """
        expected_sums conditional_normal mean_q zip_complete zip_e_step expected_times tied_q mixture_e_step
        bin_moments em_complete sem_complete em_e_step""",
    "The M step, and one whole iteration": """
        em_update normal_m_step mean_update zip_m_step table_update interval_update weighted_normal tied_variance
        numeric_m_step share_m_step binned_m_step pi_update em_m_step sem_m_step""",
    "Building an algorithm's loop": """
        mean_em zip_em table_em exponential_em mixture_em sem_chain weibull_sem gibbs_chain censored_gibbs camps_em
        em_run sem_run gibbs_run""",
    "Convergence, and local maxima": """
        iterations_needed remaining_gain false_summit first_fall scattered_start best_run chain_average effective_draws
        r_hat split_r_hat flat_trace""",
    "Drawing the missing values": """
        sem_update lamp_update step_law complete_times draw_below donor_values impute_column impute_yes_no
        sem_draw gibbs_draw""",
    "Posteriors, and drawing the parameters": """
        normal_posterior gibbs_update accept_or_stay mean_posterior log_joint mu_given tau_given draw_mu_tau
        draw_parameters draw_regression share_posterior gibbs_joint gibbs_conditional""",
    "Honest standard errors and intervals": """
        score_method two_errors chain_sd sem_interval longer_run log_information median_interval correlation_interval
        share_below information_kept chance_of_missing""",
    "Pooling by Rubin's rules": """
        rubins_rules pooled_df pooled_correlation pool_vectors pooled_contrast pooled_effect""",
    "Comparing models": """
        normal_dimension bic_weights overfit_chance dropped_rows margin_limits blurred_bics weibull_bics
        mixture_dimension icl_from tied_criteria error_rate bic_values bic_conclusion""",
    "Ordinal answers and rankings": """
        level_probs fitted_cuts count_judgements ranking_probs expected_counts hotel_survey""",
    "Predicting with holes": """
        without_second fill_new line_with_mask pipeline_predictions routing_errors price_of_change cv_error
        lactate_model""",
    "Dropout, and what a trial estimates": """
        completers_bias locf_bias dropout_loglik visit_effects jump_to_reference weight_trial""",
    "Working in logarithms": "log_probability posteriors log_joints",
    "Sensitivity to the mechanism": """
        shifted_means weighted_mean tipping_point stress_test stable_range tipping_delta""",
    "Drawing a figure that answers the question": """
        plot_estimates plot_climb plot_fit plot_sem plot_loglik plot_remission plot_gibbs plot_against_exact plot_bics
        plot_margins plot_hazards plot_choice plot_coverage em_figure sem_figure gibbs_figure bic_figure""",
    "Reporting a result with its assumptions": """
        to_the_doctor to_the_trial below_the_limit to_the_clinic to_the_biologist about_june sensor report
        em_quantity sem_quantity gibbs_quantity em_conclusion sem_conclusion gibbs_conclusion""",
}
BY_PART = {name: idea for idea, names in IDEAS.items() for name in names.split()}


def idea_of(lesson: str, part: str, is_exam: bool) -> str:
    """An instructor's own lessons and exercises stand under the lesson's name."""
    return BY_PART.get(part, lesson) if is_exam or lesson in bundled_names() else lesson
