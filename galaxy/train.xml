<tool id="betaalign_train" name="BetaAlign train" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a model for your own kind of sequences</description>
    <macros>
        <import>macros.xml</import>
        <xml name="alignments" tokens="optional,help">
            <param argument="--alignments" type="data" format="fasta,fasta.gz,fasta.bz2,clustal,stockholm,phylip,nex,nexus" multiple="true" optional="@OPTIONAL@" label="True alignments" help="@HELP@"/>
        </xml>
    </macros>
    <!-- Modelling and simulation; Machine learning -->
    <expand macro="program" operation="operation_2426">
        <edam_topic>topic_3474</edam_topic>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $is_like = $scenario.source == 'like'
#if $is_like and $start.source == 'random'
    echo 'Adapting to unaligned families needs a model to start from, not random weights.' >&2 && exit 2;
#end if
@LINK_SCENARIO@
#set $folder = 'families' if $is_like else 'alignments'
#set $datasets = $scenario.families if $is_like else $scenario.alignments
#if $datasets
    mkdir $folder &&
    #for $number, $dataset in enumerate($datasets, 1)
        ln -s '$dataset' '$folder/${number}_${label($dataset.element_identifier)}' &&
    #end for
#end if
#if $start.source == 'history'
    ln -s '$start.file' start.safetensors &&
#end if
betaalign train -o model.safetensors
    @SCENARIO_OPTION@
    #if $is_like
        --like families
    #elif $datasets
        --alignments alignments
    #end if
    #if $start.source == 'shipped'
        --from shipped
    #elif $start.source == 'history'
        --from start.safetensors
    #end if
    --minutes $minutes
    --seed $advanced.seed
    --threads "\${GALAXY_SLOTS:-1}"
    --device "\${BETAALIGN_DEVICE:-cpu}"
    ]]></command>
    <inputs>
        <expand macro="scenario" help="Training simulates fresh families from it for as long as it runs.">
            <token name="more_options">
                <option value="like">Estimate one from my unaligned families</option>
                <option value="none">None: learn from true alignments alone</option>
            </token>
            <token name="more_cases">
                <when value="like">
                    <param name="families" argument="--like" type="data" format="fasta,fasta.gz,fasta.bz2,genbank,genbank.gz,embl,clustal,stockholm,phylip,nex,nexus" multiple="true" label="Your families" help="One family in each dataset, all DNA or RNA, or all protein. A collection will do."/>
                </when>
                <when value="none">
                    <expand macro="alignments" optional="false" help="Two or more, since some are held out. One family in each dataset."/>
                </when>
            </token>
            <expand macro="alignments" optional="true" help="Two or more, to learn from beside the scenario. One family in each dataset."/>
        </expand>
        <conditional name="start">
            <param name="source" type="select" label="Start from">
                <option value="shipped" selected="true">The shipped model of the data's alphabet</option>
                <option value="history">A trained model from the history</option>
                <option value="random">Random weights, which need far more training</option>
            </param>
            <when value="shipped"/>
            <when value="history">
                <param name="file" argument="--from" type="data" format="safetensors" label="Trained model"/>
            </when>
            <when value="random"/>
        </conditional>
        <param argument="--minutes" type="float" value="10" min="0.01" max="1440" label="Minutes to train"/>
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="seed" help="Training ends by the clock, so two runs with one seed can still differ."/>
        </section>
    </inputs>
    <outputs>
        <data name="model" format="safetensors" from_work_dir="model.safetensors" label="${tool.name} on ${on_string}: model"/>
        <data name="log" format="tabular" from_work_dir="model.safetensors.log.tsv" label="${tool.name} on ${on_string}: loss log"/>
        <data name="estimate" format="toml" from_work_dir="model.safetensors.scenario.toml" label="${tool.name} on ${on_string}: estimated scenario">
            <filter>scenario['source'] == 'like'</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="scenario">
                <param name="source" value="shipped"/>
                <param name="name" value="dna-short"/>
            </conditional>
            <param name="minutes" value="0.02"/>
            <output name="model" ftype="safetensors">
                <assert_contents>
                    <has_size min="100k"/>
                    <has_text text="nucleotide"/>
                </assert_contents>
            </output>
            <output name="log" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="families\tseconds\tloss.*"/>
                    <has_line_matching expression="[1-9]\d*\t[\d.]+\t\d\.\d+.*"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--from shipped"/>
            </assert_command>
        </test>
        <test expect_num_outputs="2">
            <conditional name="scenario">
                <param name="source" value="none"/>
                <param name="alignments" value="references/protein-1.fa,references/protein-2.fa" ftype="fasta"/>
            </conditional>
            <conditional name="start">
                <param name="source" value="history"/>
                <param name="file" value="galaxy/protein.safetensors" ftype="safetensors"/>
            </conditional>
            <param name="minutes" value="0.02"/>
            <output name="model" ftype="safetensors">
                <assert_contents>
                    <has_size min="100k"/>
                    <has_text text="protein"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="before training"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="scenario">
                <param name="source" value="like"/>
                <param name="families" value="galaxy/protein.fasta,references/protein-1.fa" ftype="fasta"/>
            </conditional>
            <assert_stderr>
                <has_text text="betaalign: error: families: too few gaps"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="scenario">
                <param name="source" value="history"/>
                <param name="file" value="galaxy/no-indels.toml" ftype="toml"/>
                <param name="alignments" value="galaxy/protein.fasta" ftype="fasta"/>
            </conditional>
            <conditional name="start">
                <param name="source" value="random"/>
            </conditional>
            <param name="minutes" value="0.02"/>
            <assert_stderr>
                <has_text_matching expression="betaalign: error: alignments/1_.*protein_fasta: .*shortened"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It trains a model on families simulated from a scenario, on alignments that you trust, or on both. Starting from the
shipped model adapts it to your data, and takes the least time.

With only unaligned families, let it estimate the scenario: their divergence, composition and indels. The adapted model
is then compared with the starting one on new simulations. **If it is not clearly better, the output holds the starting
weights**, and the job's standard error says so.

## Output

- **Model.** In **BetaAlign**, choose it under *Model*, *A trained model from the history*.
- **Loss log.** The loss and the column score on held-out families, as training went on.
- **Estimated scenario**, from unaligned families. You can edit it, and simulate or train with it.

The job's standard error gives the final score, beside that of the starting model.

@SCENARIO_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
